"""The compose file's commands and health checks, run as plain processes on loopback."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest
import yaml

from tests.support.processes import environment, free_port, kill_all, run, wait_for
from tests.support.redis_servers import redis_program
from tests.support.service import START_SECONDS, Client

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


class Host:
    """Stands in for the containers: its own ports, paths and addresses replace theirs."""

    def __init__(self, folder):
        self.folder = folder
        self.api_port, self.redis_port = str(free_port()), str(free_port())
        self._replacements = {
            r"\$\{\w+:-(.*)\}": r"\1",
            r"//redis:": "//127.0.0.1:",
            r"0\.0\.0\.0": "127.0.0.1",
            r"\b8000\b": self.api_port,
            r"\b6379\b": self.redis_port,
            r"/etc/redis/": f"{ROOT}/deploy/",
        }
        # Settings that the image and the container's network would otherwise supply.
        self._extra = {"redis": ["--bind", "127.0.0.1", "--port", self.redis_port]}

    @contextmanager
    def up(self, name):
        command = [*map(self._local, SERVICES[name]["command"]), *self._extra.get(name, [])]
        with subprocess.Popen(command, env=self.environment(name), cwd=self.folder) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    parent = psutil.Process(process.pid)
                    kill_all([parent, *parent.children(recursive=True)])

    def is_healthy(self, name):
        kind, *command = map(self._local, SERVICES[name]["healthcheck"]["test"])
        command = ["sh", "-c", *command] if kind == "CMD-SHELL" else command
        return run(command, self.environment(name), check=False).returncode == 0

    def environment(self, name):
        given = {k: self._local(v) for k, v in SERVICES[name].get("environment", {}).items()}
        folders = [Path(sys.executable).parent, Path(redis_program()).parent, os.environ["PATH"]]
        path = os.pathsep.join(map(str, folders))
        return environment(data=self.folder / name) | given | {"PATH": path, "no_proxy": "*"}

    def _local(self, text):
        for pattern, replacement in self._replacements.items():
            text = re.sub(pattern, replacement, text)
        return text


def test_the_services_come_up_healthy_serve_and_stop(tmp_path):
    host = Host(tmp_path)
    assert not any(map(host.is_healthy, SERVICES))
    with ExitStack() as stack:
        processes = {name: stack.enter_context(host.up(name)) for name in SERVICES}
        for name in ("redis", "api", "worker"):
            wait_for(lambda name=name: host.is_healthy(name), name, START_SECONDS)

        key = run(["styletwins", "key"], host.environment("api")).stdout.strip()
        client = Client(f"http://127.0.0.1:{host.api_port}", key)
        events = [{"user": u, "item": u + i, "rating": 5} for u in range(4) for i in range(3)]
        client.post("/v1/events", {"events": events})
        wait_for(lambda: client.get("/v1/status")["model"], "a model", START_SECONDS)
        assert len(client.get("/v1/recommendations", user="0")["items"]) == 3
        assert list(tmp_path.glob("appendonlydir/*.aof"))

        client.session.close()
        for name in ("api", "worker", "redis"):
            processes[name].terminate()
            assert processes[name].wait(60) == 0


def test_redis_is_not_published():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["api"]


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose on PATH")
@pytest.mark.parametrize("file", ["docker-compose.yml", "deploy/docker-compose.cluster.yml"])
def test_compose_accepts_the_file(file):
    checked = run(["docker-compose", "--file", ROOT / file, "config"], environment())
    assert Path(yaml.safe_load(checked.stdout)["services"]["api"]["build"]["context"]) == ROOT
