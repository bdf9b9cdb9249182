import re
import shlex

from tests.support.redis_servers import RedisServer
from tests.support.service import Client, Service


def test_the_demo_serves_its_own_shop_and_makes_it_once(tmp_path):
    size = ["--garments", 120, "--shoppers", 150, "--no-worker"]
    with (
        RedisServer() as configured,
        Service(tmp_path, *size, command="demo", api_key="", redis_url=configured.url) as demo,
    ):
        assert "generated from a seed" in demo.log
        _, _, header, url = shlex.split(re.search(r"curl .*", demo.log)[0])
        key = header.removeprefix("Authorization: Bearer ")
        assert f"{demo.url}/console#key={key}" in demo.log
        reply = Client(url, key).get("")
        assert (len(reply["items"]), reply["source"]) == (3, "personal")
        assert configured.client.dbsize() == 0
        assert [folder.name for folder in tmp_path.iterdir()] == ["demo"]

        before = demo.client.get("/v1/status")
        assert (before["items"], before["users"]) == (120, 150)
        assert demo.stop() == 0
        demo.start()
        assert demo.client.get("/v1/status")["model"] == before["model"]
