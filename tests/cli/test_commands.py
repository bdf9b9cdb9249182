import json
import sys

import pytest
from click.testing import CliRunner

from styletwins.cli.main import main
from tests.support.processes import environment, free_port, run, wait_for
from tests.support.service import STYLETWINS, Client, Service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("data"), "--no-worker", api_key="") as service:
        ratings = [
            {"user": user, "item": item, "rating": 1 + item % 5}
            for user in range(10)
            for item in range(user, user + 8)
        ]
        service.client.post("/v1/events", {"events": ratings})
        yield service


def invoke(*arguments, status=0, **settings):
    """Run a command in this process, which is quicker than starting one."""
    unset = dict.fromkeys(["STYLETWINS_REDIS_URL", "STYLETWINS_API_KEY"])
    result = CliRunner().invoke(
        main, list(map(str, arguments)), env=unset | environment(**settings)
    )
    assert result.exit_code == status, (result.output, result.exception)
    return result


def test_help_lists_every_command():
    listing = invoke("--help").stdout.partition("Commands:")[2]
    names = {line.split()[0] for line in listing.strip().splitlines()}
    assert names >= {"serve", "demo", "import", "export", "train", "evaluate", "status", "key"}
    assert "No such command" in invoke("server", status=2).stderr


def test_serve_starts_its_children_without_loading_heavy_libraries():
    program = "import sys, styletwins.cli.main, styletwins.cli.serve_command; print(*sys.modules)"
    loaded = set(run([sys.executable, "-c", program], environment()).stdout.split())
    assert not loaded & {"numpy", "redis", "flask", "rich"}


def test_help_does_not_wait_for_the_compiler():
    imports = run([sys.executable, "-X", "importtime", *STYLETWINS[1:], "--help"], environment())
    assert "styletwins.engine.status" in imports.stderr
    assert "numba" not in imports.stderr


def test_a_failure_is_one_line(tmp_path):
    url = f"redis://:hunter2@127.0.0.1:{free_port()}"
    failed = invoke("status", status=1, data=tmp_path, redis_url=url)
    assert failed.stderr == "Error: Redis is out of reach\n"


def test_status_works_with_no_service_and_no_data(tmp_path):
    lines = invoke("status", data=tmp_path).stdout.splitlines()
    assert lines[:4] == ["Users    0", "Items    0", "Events   0", "Model    none yet"]


def test_a_trained_model_is_served_when_train_returns(service):
    assert "generation 1" in service.run("train").stdout
    status = json.loads(invoke("status", "--json", data=service.data).stdout)
    assert status["model"] == service.client.get("/v1/status")["model"]
    assert (status["events"], status["model"]["generation"]) == (80, 1)
    assert "on 80 events" in invoke("status", data=service.data).stdout


def test_a_key_is_rotated_with_no_gap(service):
    old = Client(service.url, invoke("key", data=service.data).stdout.strip())
    new = Client(service.url, invoke("key", "--rotate", data=service.data).stdout.strip())
    assert (old.status_of("/v1/status"), new.status_of("/v1/status")) == (200, 200)
    invoke("key", "--retire-old", data=service.data)
    wait_for(lambda: old.status_of("/v1/status") == 401, "the old key to end")
    assert new.status_of("/v1/status") == 200
    service.client = new


def test_a_configured_key_is_printed_but_not_rotated(tmp_path):
    assert invoke("key", data=tmp_path, api_key="new,old").stdout == "new\n"
    refused = invoke("key", "--rotate", status=1, data=tmp_path, api_key="new,old")
    assert "STYLETWINS_API_KEY" in refused.stderr


def test_a_running_service_follows_a_restore(service, tmp_path):
    before = service.client.get("/v1/recommendations", user="1")["items"]
    invoke("backup", tmp_path / "backup", data=service.data)
    service.client.post("/v1/events", {"user": "1", "item": before[0]["item"], "rating": 1})
    service.client.put("/v1/items", {"id": "added-later"})
    restored = invoke("restore", tmp_path / "backup", "--replace", data=service.data)
    assert restored.stdout == "Restored 10 users and 80 events\n"
    assert service.client.get("/v1/recommendations", user="1")["items"] == before
    assert service.client.request("GET", "/v1/items", item="added-later").status_code == 404
