"""Bounded load from wrk, on loopback."""

import json
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

SCRIPT = Path(__file__).with_name("requests.lua")


class Load(NamedTuple):
    rate: float
    p50_ms: float
    p99_ms: float
    failed: int


def get(path, **query):
    return f"GET\t{path}?{urlencode(query, doseq=True)}\t"


def post(path, body):
    return f"POST\t{path}\t{json.dumps(body)}"


def drive(port, requests, seconds=3, together=1, once=False, pause_ms=0, until=None):
    """With `together`, each of 8 clients sends that many in order. `until()` may end it early."""
    threads, connections = (8, 8) if together > 1 else (1, 8)
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("\n".join(requests) + "\n")
        file.flush()
        options = [f"-t{threads}", f"-c{connections}", f"-d{seconds}s", "--timeout", "10s"]
        arguments = map(str, [file.name, threads, together, int(once), pause_ms])
        command = ["wrk", *options, "-s", SCRIPT, f"http://127.0.0.1:{port}", "--", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            while until and wrk.poll() is None:
                time.sleep(0.5)
                if until():
                    wrk.send_signal(signal.SIGINT)
                    break
            rate, p50, p99, failed = wrk.communicate()[0].rpartition("RESULT")[2].split()
    return Load(float(rate) / together, float(p50), float(p99), int(failed))


def rate_of(port, requests, **options):
    load = drive(port, requests, **options)
    if load.failed:
        raise RuntimeError(f"{load.failed} requests such as {requests[0]!r} failed")
    return load.rate
