"""Runs the code of docs/integration.md, in a shell and in a page on another origin."""

import json
import os
import re
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from playwright.sync_api import Error as PageError

from tests.support.browser import chromium
from tests.support.processes import environment
from tests.support.service import Service

GUIDE = (Path(__file__).parents[2] / "docs" / "integration.md").read_text()
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", GUIDE, re.DOTALL)


def holds(reply, shown):
    """The guide may leave fields out of a reply, but not entries."""
    if isinstance(shown, dict):
        return all(holds(reply[name], value) for name, value in shown.items())
    if isinstance(shown, list):
        return len(reply) == len(shown) and all(map(holds, reply, shown))
    return reply == shown


@pytest.fixture(scope="module")
def site_port(tmp_path_factory):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path_factory.mktemp("site"))
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture(scope="module")
def service(tmp_path_factory, site_port):
    data = tmp_path_factory.mktemp("guide")
    with Service(data, "--no-worker", cors_origins=f"http://127.0.0.1:{site_port}") as service:
        yield service


def test_the_requests_succeed_with_the_replies_shown(service, tmp_path):
    (_, shorthand), *blocks = BLOCKS
    env = environment(**service.settings) | {"URL": service.url, "KEY": service.key}
    env |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}", "no_proxy": "*"}
    for language, code in blocks:
        if language == "sh":
            script = ["bash", "-ec", shorthand + code]
            result = subprocess.run(script, env=env, cwd=tmp_path, capture_output=True, text=True)
            assert result.returncode == 0, code + result.stdout + result.stderr
        elif language == "json":
            assert holds(json.loads(result.stdout.splitlines()[-1]), json.loads(code)), (
                result.stdout
            )
    assert "loafer" in (tmp_path / "weekly.csv").read_text()


def test_the_script_works_from_a_listed_origin_only(service, site_port):
    api = service.client
    api.put("/v1/items", {"items": [{"id": "hat"}, {"id": "cap"}]})
    token = api.post("/v1/tokens", {"user": "web"})["token"]
    script = f"arguments_ => ({dict(BLOCKS)['js']})(...arguments_)"
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{site_port}/")
        listed = [entry["item"] for entry in page.evaluate(script, [service.url, token, "hat", 5])]
        assert "cap" in listed and "hat" not in listed
        page.goto(f"http://localhost:{site_port}/")
        with pytest.raises(PageError, match="Failed to fetch"):
            page.evaluate(script, [service.url, token, "cap", 5])
    assert [event["item"] for event in api.get("/v1/events", user="web")["events"]] == ["hat"]
