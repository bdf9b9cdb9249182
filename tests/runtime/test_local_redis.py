import json
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import psutil
import pytest
import redis

from styletwins.domain.errors import StyleTwinsError
from styletwins.runtime.local_redis import LocalRedis
from styletwins.runtime.redis_program import Release, find_program
from tests.support.processes import is_running, kill_all, wait_for


@contextmanager
def client_of(data):
    with LocalRedis(data) as local:
        local.wait_until_ready()
        with redis.Redis.from_url(local.url) as client:
            yield client


def server_of(client):
    return psutil.Process(client.info("server")["process_id"])


@pytest.mark.parametrize("name", ["data", "50% off? #1 é", "deep" * 50])
def test_data_outlives_a_killed_server(tmp_path, name):
    with client_of(tmp_path / name) as client:
        client.set("rating", 5)
        kill_all([server_of(client)])
    with client_of(tmp_path / name) as client:
        assert client.get("rating") == b"5"


def test_the_server_is_durable_and_out_of_other_users_reach(tmp_path):
    tmp_path.chmod(0o755)
    with client_of(tmp_path) as client:
        options = client.config_get("port", "appendonly", "appendfsync")
    assert options == {"port": "0", "appendonly": "yes", "appendfsync": "always"}
    assert stat.S_IMODE((tmp_path / "redis").stat().st_mode) == 0o700
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755


def test_the_last_user_to_leave_stops_the_server(tmp_path):
    with ExitStack() as starter:
        server = server_of(starter.enter_context(client_of(tmp_path)))
        with client_of(tmp_path) as latecomer:
            starter.close()
            assert server_of(latecomer) == server
        wait_for(lambda: not is_running(server), "the server to stop")


def test_users_who_come_and_go_at_once_lose_nothing(tmp_path):
    def visit(_):
        with client_of(tmp_path) as client:
            return client.incr("visits")

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(visit, range(24))) == list(range(1, 25))


def test_a_killed_user_leaves_no_server_behind(tmp_path):
    program = (
        "import pathlib, sys; from styletwins.runtime.local_redis import LocalRedis\n"
        "with LocalRedis(pathlib.Path(sys.argv[1])) as r: r.wait_until_ready(); print(); input()"
    )
    command = [sys.executable, "-uc", program, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        user.stdout.readline()
        children = psutil.Process(user.pid).children()
        user.kill()
    assert children
    wait_for(lambda: not any(map(is_running, children)), "the orphans to stop")


def test_a_damaged_log_is_reported_and_left_alone(tmp_path):
    with client_of(tmp_path) as client:
        client.set("rating", 5)
    (log,) = tmp_path.glob("redis/appendonlydir/*.incr.aof")
    log.write_bytes(b"damaged" + log.read_bytes())
    before = log.read_bytes()
    with pytest.raises(StyleTwinsError, match=r"could not start.*append only"), client_of(tmp_path):
        pass
    assert log.read_bytes() == before


def test_the_server_is_recorded_and_an_older_one_is_refused(tmp_path):
    with client_of(tmp_path):
        record = tmp_path / "redis" / "server.json"
        assert json.loads(record.read_text())["name"] == find_program().release.name
    record.write_text(json.dumps({"name": "valkey", "version": [99, 0, 0]}))
    with pytest.raises(StyleTwinsError, match=r"written by valkey 99\.0\.0"), client_of(tmp_path):
        pass


def test_a_server_that_is_too_old_is_passed_over(tmp_path, monkeypatch):
    for name, banner in [("redis", "Redis server v=6.2.14"), ("valkey", "Valkey server v=8.1.0")]:
        program = tmp_path / f"{name}-server"
        program.write_text(f"#!/bin/sh\necho {banner}\n")
        program.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_program().release == Release("valkey", (8, 1, 0))


def test_a_data_folder_that_is_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StyleTwinsError, match=r"cannot use the data folder .*file"):
        LocalRedis(tmp_path / "file")
