"""Ports, waiting and process trees."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

import psutil


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what="the condition", seconds=60):
    """Return the first true result of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)
    return result


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill_all(processes):
    """kill -9, after pausing them all so that none can react to another's end."""
    for stop in (signal.SIGSTOP, signal.SIGKILL):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(stop)
    wait_for(lambda: not any(map(is_running, processes)), "killed processes to end")


def environment(**settings):
    """This process's environment with only these settings: `data=x` sets STYLETWINS_DATA."""
    ours = {f"STYLETWINS_{name.upper()}": str(value) for name, value in settings.items()}
    return {name: v for name, v in os.environ.items() if not name.startswith("STYLETWINS_")} | ours


def run(command, env, check=True):
    result = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result
