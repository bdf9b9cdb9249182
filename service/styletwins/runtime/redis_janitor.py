"""Stopping the local Redis. Run as a program, this does so once its last user is gone.

A user who leaves in good order stops the server; the program covers those who are killed.
"""

import fcntl
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from styletwins.runtime.locks import open_lock, read_pid, try_lock

USERS_LOCK = "users.lock"  # held, shared, by every process that uses the server
SERVER_LOCK = "server.lock"  # held by the server itself; the file holds its process id
_PATIENCE_SECONDS = 30


def stop_server(server_lock: BinaryIO) -> None:
    """Return once the server has ended. The caller holds USERS_LOCK exclusively."""
    for stop in (signal.SIGTERM, signal.SIGKILL):
        if try_lock(server_lock) or not (pid := read_pid(server_lock)):
            return
        with suppress(ProcessLookupError):
            os.kill(pid, stop)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not try_lock(server_lock) and time.monotonic() < deadline:
            time.sleep(0.01)


def stop_when_unused(folder: Path) -> None:
    with open_lock(folder / USERS_LOCK) as users, open_lock(folder / SERVER_LOCK) as server:
        fcntl.flock(users, fcntl.LOCK_EX)
        stop_server(server)


if __name__ == "__main__":
    stop_when_unused(Path(sys.argv[1]))
