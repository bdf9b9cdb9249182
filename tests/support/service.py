"""A real `styletwins serve`, the other commands, and a small HTTP client."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import requests

from tests.support.processes import environment, kill_all, run, wait_for

STYLETWINS = [sys.executable, "-m", "styletwins"]
# The first start on a machine compiles the kernels.
START_SECONDS = 240


def styletwins(*arguments, data, check=True, **settings):
    """Run a command to its end; `redis_url=x` sets STYLETWINS_REDIS_URL."""
    return run([*STYLETWINS, *arguments], environment(data=data, **settings), check)


class Client:
    """`get`, `post`, `put`, `patch` and `delete` expect success and return the JSON reply.

    Keywords are the query. `request` returns the response, whatever its status.
    """

    def __init__(self, url, key=None):
        self.url = url
        self.session = requests.Session()
        self.session.trust_env = False
        if key:
            self.session.headers["Authorization"] = f"Bearer {key}"

    def request(self, method, path, body=None, **query):
        return self.session.request(method, self.url + path, json=body, params=query, timeout=60)

    def get(self, path, **query):
        return self._succeed("GET", path, None, query)

    def post(self, path, body=None, **query):
        return self._succeed("POST", path, body, query)

    def put(self, path, body, **query):
        return self._succeed("PUT", path, body, query)

    def patch(self, path, body, **query):
        return self._succeed("PATCH", path, body, query)

    def delete(self, path, **query):
        return self._succeed("DELETE", path, None, query)

    def status_of(self, path):
        """The status of a GET, or None if nothing answers."""
        with suppress(requests.ConnectionError):
            return self.request("GET", path).status_code

    def _succeed(self, method, path, body, query):
        response = self.request(method, path, body, **query)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None


class Service:
    """`with Service(folder, "--no-worker", redis_url=...) as service: service.client.get(...)`.

    It has one API process and a free port, which it keeps over `stop()` or `kill()` and `start()`.
    Keywords are settings; `api_key=""` has a key generated.
    """

    def __init__(self, data, *options, command="serve", api_key="test-key", **settings):
        self.data = Path(data)
        self.key = api_key
        self.settings = {"data": data, "api_key": api_key, **settings}
        self.port = 0
        self._arguments = [command, "--workers", "1", *map(str, options)]
        # Also takes the temporary files that a killed service leaves.
        self._scratch = Path(tempfile.mkdtemp(prefix="styletwins-test-"))
        self._output = (self._scratch / "output").open("ab")

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.kill()
        print(self.log)  # pytest shows it when the test fails
        self._output.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    @property
    def log(self):
        """Standard output and error of every start so far."""
        return Path(self._output.name).read_text()

    def start(self):
        """Return once the API answers."""
        earlier = len(self.log)
        self.process = subprocess.Popen(
            [*STYLETWINS, *self._arguments, "--port", str(self.port)],
            env=environment(**self.settings) | {"TMPDIR": str(self._scratch)},
            stdout=self._output,
            stderr=self._output,
            start_new_session=True,
        )

        def announced():
            assert self.process.poll() is None, self.log
            return re.search(r"serving at (http://\S+:(\d+))", self.log[earlier:])

        address = wait_for(announced, "the service to start", START_SECONDS)
        self.url, self.port = address[1], int(address[2])
        printed = re.search(r"API key +(\S+)", self.log)  # by the demo
        self.key = self.key or (printed[1] if printed else self.run("key").stdout.strip())
        self.client = Client(self.url, self.key)
        self.client.get("/healthz")
        return self

    def run(self, *arguments, check=True):
        """Run another command on the same store."""
        return styletwins(*arguments, check=check, **self.settings)

    def stop(self, stop=signal.SIGTERM):
        """Stop in good order, and return the exit status."""
        self.client.session.close()
        self.process.send_signal(stop)
        return self.process.wait(60)

    def kill(self):
        """kill -9 every process."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGSTOP)
            kill_all(self.processes())
            # The processes of a killed gunicorn master are no longer descendants.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def processes(self, role=""):
        """The supervisor and its descendants, or those of role "api", "worker" or "redis".

        For "api" the first is gunicorn's master, and the others serve requests.
        """
        supervisor = psutil.Process(self.process.pid)
        everyone = [supervisor, *supervisor.children(recursive=True)]
        if not role:
            return everyone
        mark = {"api": ".api_server", "worker": "styletwins_workers", "redis": "-server "}[role]
        return [process for process in everyone[1:] if mark in _command_line(process)]


def _command_line(process):
    with suppress(psutil.NoSuchProcess):
        return " ".join(process.cmdline())
    return ""
