"""Starting, stopping and recovering, with real processes."""

import json
import os
import signal
import socket
import time
from contextlib import ExitStack

import pytest

from styletwins.runtime.connection import open_store
from styletwins.runtime.settings import Settings
from styletwins.store.head import read_head, set_field
from tests.support.processes import is_running, kill_all, wait_for
from tests.support.redis_servers import RedisServer
from tests.support.service import Client, Service, styletwins

API_ONLY = ["serve", "--port", 0, "--no-worker"]
RATING = {"user": "ann", "item": "coat", "rating": 5}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("data"), api_key="key-that-is-never-logged") as service:
        yield service


def exchange(service, request):
    with socket.create_connection(("127.0.0.1", service.port)) as connection:
        connection.sendall(request)
        return reply_on(connection)


def reply_on(connection):
    head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body)


@pytest.mark.parametrize("role", ["api", "worker", "redis"])
def test_a_dead_child_is_restarted(service, role):
    service.client.post("/v1/events", RATING)
    killed = service.processes(role)
    kill_all(killed)
    wait_for(lambda: set(service.processes(role)) - set(killed), f"a new {role}")
    wait_for(lambda: service.client.status_of("/v1/status") == 200, "the service to recover")
    assert service.client.get("/v1/events", user="ann")["events"][0]["item"] == "coat"


def test_a_busy_data_folder_is_named(service):
    refused = service.run("serve", "--port", 0, check=False)
    assert refused.returncode == 1
    assert f"{service.data} is already in use" in refused.stderr
    assert f"process {service.process.pid}" in refused.stderr


def test_a_busy_port_is_named(service, tmp_path):
    refused = styletwins("serve", "--port", service.port, data=tmp_path, check=False)
    assert refused.returncode == 1
    assert f"port {service.port} on 127.0.0.1 is already in use" in refused.stderr


def test_a_long_request_line_is_served_up_to_the_limit(service):
    assert service.client.request("GET", "/v1/popular", exclude=["x" * 190] * 40).ok
    refused = service.client.request("GET", "/v1/popular", exclude=["x" * 190] * 50)
    assert (refused.status_code, refused.json()["error"]["code"]) == (414, "uri_too_long")


def test_a_malformed_request_gets_json_and_its_key_is_not_logged(service):
    request = f"GET /v1/status HTTP/1.1\r\nAuthorization Bearer {service.key}\r\n\r\n"
    status, reply = exchange(service, request.encode())
    assert (status, reply["error"]["code"]) == (400, "bad_request")
    assert "malformed request" in service.log
    assert service.key not in service.log


def test_silent_connections_do_not_take_up_the_threads(service):
    with ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(socket.create_connection(("127.0.0.1", service.port)))
        assert Client(service.url).status_of("/healthz") == 200


def test_clients_that_are_slow_to_close_hold_up_nobody(service):
    """gunicorn would wait two seconds on each, and so far outlast the sockets' patience."""
    with ExitStack() as stack:
        for _ in range(100):
            connection = socket.create_connection(("127.0.0.1", service.port), timeout=30)
            stack.enter_context(connection)
            connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n")
        time.sleep(0.2)
        assert Client(service.url).status_of("/healthz") == 200


def test_ctrl_c_finishes_the_request_under_way_and_stops_everything(tmp_path):
    body = json.dumps(RATING).encode()
    with Service(tmp_path) as service:
        everyone = service.processes()
        with socket.create_connection(("127.0.0.1", service.port)) as connection:
            connection.sendall(
                f"POST /v1/events HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer {service.key}\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
                "Expect: 100-continue\r\nConnection: close\r\n\r\n".encode()
            )
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
            os.killpg(service.process.pid, signal.SIGINT)
            wait_for(lambda: "stopping" in service.log, "the stop to begin")
            connection.sendall(body)
            assert reply_on(connection) == (200, {"accepted": 1})
        assert service.process.wait(60) == 0
        assert not any(map(is_running, everyone))
        assert "Traceback" not in service.log


def test_acknowledged_ratings_survive_kill_9_of_every_process(tmp_path):
    with Service(tmp_path, "--no-worker", api_key="") as service:
        for number in range(20):
            service.client.post("/v1/events", RATING | {"item": number})
        service.kill()
        service.start()
        assert len(service.client.get("/v1/events", user="ann", n=100)["events"]) == 20


def test_kill_9_of_the_supervisor_alone_leaves_no_orphans(tmp_path):
    with Service(tmp_path) as service:
        everyone = service.processes()
        service.client.session.close()
        service.process.kill()
        try:
            wait_for(lambda: not any(map(is_running, everyone)), "the orphans to stop")
        finally:
            kill_all(everyone)


def test_a_command_keeps_its_store_while_the_service_comes_and_goes(tmp_path):
    with open_store(Settings(tmp_path)) as store:
        with Service(tmp_path, "--no-worker") as service:
            service.client.post("/v1/events", RATING)
            assert service.stop() == 0
        assert read_head(store).rows == "1"


def test_a_redis_that_is_absent_at_the_start_is_waited_out(tmp_path):
    with RedisServer() as redis:
        redis.kill()
        with Service(tmp_path, redis_url=redis.url) as service:
            assert service.client.status_of("/readyz") == 503
            assert service.client.request("POST", "/v1/events", RATING).status_code == 503
            redis.start()
            wait_for(lambda: service.client.status_of("/readyz") == 200, "readiness")
            service.client.post("/v1/events", RATING)
            wait_for(lambda: service.client.get("/v1/status")["worker"]["alive"], "the worker")


def test_an_eviction_policy_that_drops_data_is_refused(tmp_path):
    with RedisServer(maxmemory="100mb", maxmemory_policy="allkeys-lru") as redis:
        refused = styletwins(*API_ONLY, data=tmp_path, redis_url=redis.url, check=False)
    assert refused.returncode == 1
    assert "maxmemory-policy allkeys-lru" in refused.stderr
    assert "Traceback" not in refused.stderr


def test_a_newer_format_is_refused(tmp_path):
    with open_store(Settings(tmp_path)) as store:
        set_field(store, "format", "999")
    refused = styletwins(*API_ONLY, data=tmp_path, check=False)
    assert refused.returncode == 1
    assert "format version 999" in refused.stderr
