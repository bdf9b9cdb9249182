"""What Redis and its client refuse reaches the operator by name."""

import pytest

from styletwins.domain.errors import StyleTwinsError
from tests.support.in_process import Api, new_store
from tests.support.redis_servers import RedisServer


@pytest.mark.parametrize("option", ["socket_timeout", "sokcet_timeout", "decode_responses"])
def test_an_unusable_option_in_the_url_is_named(redis_server, option):
    with pytest.raises(StyleTwinsError, match=option):
        new_store(f"{redis_server.url}?{option}=yes").check()


def test_a_server_that_stops_taking_writes_says_why_and_serves_reads():
    with RedisServer() as server:
        api = Api(new_store(server.url))
        api.rate("ann", ["coat"], 5)
        server.client.config_set("min-replicas-to-write", 1)
        status, message = api.refusal("PUT", "/v1/users", {"id": "bob"})
        assert status == 503 and "NOREPLICAS" in message
        assert api.ids("/v1/popular") == ["coat"]
