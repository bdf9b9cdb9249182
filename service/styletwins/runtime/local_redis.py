"""The data folder's own Redis, which runs for as long as any command or service uses it."""

import fcntl
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Self
from urllib.parse import quote

from styletwins.domain.errors import StyleTwinsError
from styletwins.runtime import redis_janitor
from styletwins.runtime.locks import open_lock, private_folder, scratch_folder, try_lock, write_pid
from styletwins.runtime.redis_janitor import SERVER_LOCK, USERS_LOCK, stop_server
from styletwins.runtime.redis_program import program_for

SOCKET_NAME = "redis.sock"
LOG_NAME = "redis.log"
_LONGEST_SOCKET_PATH = 100
_SILENCE_SECONDS = 60

_OPTIONS = {
    "port": "0",
    # Relative to the server's folder, whose path may be longer than a socket's can be.
    "unixsocket": SOCKET_NAME,
    "unixsocketperm": "700",
    "appendonly": "yes",
    # Under "everysec" a slow disk lets the server acknowledge writes that kill -9 then loses.
    "appendfsync": "always",
    "save": "",
    "loglevel": "warning",
}


def answers(socket_path: Path) -> bytes:
    """The server's reply to PING, or nothing if it cannot be reached."""
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(1)
            connection.connect(str(socket_path))
            connection.sendall(b"PING\r\n")
            return connection.recv(256)
    except OSError:
        return b""


class LocalRedis:
    """One process's share in the server: the first in starts it, and the last out stops it."""

    def __init__(self, data: Path) -> None:
        self.folder = private_folder(data, "redis")
        self.socket_path = self.folder / SOCKET_NAME
        self._server: subprocess.Popen[bytes] | None = None
        self._janitor: subprocess.Popen[bytes] | None = None

    @property
    def url(self) -> str:
        return f"unix://{quote(str(self.socket_path))}"

    def __enter__(self) -> Self:
        """Join the users and have the server launched; `wait_until_ready` does the waiting."""
        with ExitStack() as stack:
            self._users = stack.enter_context(open_lock(self.folder / USERS_LOCK))
            fcntl.flock(self._users, fcntl.LOCK_SH)
            stack.callback(self._stop_if_last)
            if len(os.fsencode(self.socket_path)) > _LONGEST_SOCKET_PATH:
                self.socket_path = stack.enter_context(scratch_folder("/tmp")) / SOCKET_NAME
                self.socket_path.symlink_to(self.folder / SOCKET_NAME)
            self.launch_if_stopped()
            self._leave = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._leave.close()

    def launch_if_stopped(self) -> bool:
        """Start the server unless it runs, and say whether it had to be started."""
        with open_lock(self.folder / SERVER_LOCK) as lock:
            if not try_lock(lock):
                return False
            if self._server:
                self._server.wait()
            command = [program_for(self.folder).path]
            for name, value in _OPTIONS.items():
                command += [f"--{name}", value]
            # The server inherits the lock, which so tells exactly whether it is running.
            self._server = self._spawn(command, lock.fileno())
            write_pid(lock, self._server.pid)
        if not self._janitor or self._janitor.poll() is not None:
            self._janitor = self._spawn([sys.executable, "-Pm", redis_janitor.__name__, "."])
        return True

    def is_ready(self) -> bool:
        """Whether the server has loaded its data. Raises if it ended instead."""
        if answers(self.socket_path).startswith(b"+PONG"):
            return True
        if self._server and self._server.poll() is not None:
            log = self.folder / LOG_NAME
            last_words = " ".join(log.read_text(errors="replace").splitlines()[-2:])
            raise StyleTwinsError(f"the local Redis could not start; {log} ends: {last_words}")
        self.launch_if_stopped()
        return False

    def wait_until_ready(self) -> None:
        """Wait for as long as the server says that it is loading its data."""
        deadline = time.monotonic() + _SILENCE_SECONDS
        while not self.is_ready():
            if answers(self.socket_path).startswith(b"-LOADING"):
                deadline = time.monotonic() + _SILENCE_SECONDS
            if time.monotonic() > deadline:
                raise StyleTwinsError(f"the local Redis in {self.folder} does not answer")
            time.sleep(0.01)

    def _spawn(self, command: list[str], *keep_open: int) -> subprocess.Popen[bytes]:
        """Start in a session of its own: Ctrl-C in one terminal must not reach other users."""
        with (self.folder / LOG_NAME).open("ab") as log:
            return subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=keep_open,
                start_new_session=True,
                umask=0o077,
            )

    def _stop_if_last(self) -> None:
        if not try_lock(self._users):
            return
        with open_lock(self.folder / SERVER_LOCK) as lock:
            stop_server(lock)
        for process in filter(None, (self._server, self._janitor)):
            process.kill()
            process.wait()
