"""The servers under test, and the table of results."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stdout
from statistics import median

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from tests.support.processes import environment, free_port
from tests.support.service import STYLETWINS, Client, Service

PROCESSES, THREADS = min(os.cpu_count(), 4), 4


def report(work, ours, peer=None, unit="/s", note="", less_is_better=None):
    """Print one row of a Markdown table. A ratio above 1 is in our favour."""
    less_is_better = unit != "/s" if less_is_better is None else less_is_better
    ratio = "" if peer is None else f"{peer / ours if less_is_better else ours / peer:.2f}×"
    figures = ["" if value is None else _figure(value) + unit for value in (ours, peer)]
    print("|", " | ".join([work, *figures, ratio, note]), "|", flush=True)


def _figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def in_turns(*measures, rounds=3):
    """The median of each measure, taken in turns so that drift hits all alike."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [median(column) for column in zip(*results, strict=True)]


def run_measured(command, env=None):
    """Run a command; return its seconds and its peak memory in GB."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def command(folder, server, *arguments):
    env = environment(data=folder / "data", redis_url=server.url)
    return run_measured([*STYLETWINS, *arguments], env)


class _QuietService(Service):
    def __exit__(self, *error):
        with redirect_stdout(sys.stderr if any(error) else None):
            super().__exit__(*error)


def our_service(folder, server, *options):
    settings = {"redis_url": server.url} if server else {}
    return _QuietService(
        folder / "data", "--workers", PROCESSES, "--threads", THREADS, *options, **settings
    )


def fit_reference(folder, ratings):
    """Save the reference's model; return the seconds of its fit, the user ids and their vectors."""
    users, items, values = (ratings[name].to_numpy() for name in ratings.columns[:3])
    user_ids, user_rows = np.unique(users, return_inverse=True)
    item_ids, item_rows = np.unique(items, return_inverse=True)
    matrix = csr_matrix((values.astype(np.float32), (user_rows, item_rows)))
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors=64, iterations=15, num_threads=PROCESSES)
        started = time.perf_counter()
        model.fit(matrix, show_progress=False)
    seconds = time.perf_counter() - started
    model.save(folder / "model.npz")
    (folder / "items.json").write_text(json.dumps([str(item) for item in item_ids]))
    return seconds, user_ids, model.user_factors


@contextmanager
def reference_service(folder, server):
    """Yields its port once it answers."""
    port = free_port()
    options = f"-b 127.0.0.1:{port} -w {PROCESSES} --threads {THREADS} -k gthread --preload"
    options += " --keep-alive 75 --no-control-socket --log-level warning"
    env = os.environ | {"REFERENCE_FOLDER": str(folder), "REFERENCE_REDIS": server.url}
    gunicorn = [
        sys.executable,
        "-m",
        "gunicorn",
        *options.split(),
        "benchmarks.speed.reference:app",
    ]
    with subprocess.Popen(gunicorn, env=env) as process:
        try:
            while Client(f"http://127.0.0.1:{port}").status_of("/empty") != 200:
                if process.poll() is not None:
                    raise RuntimeError("the reference did not start")
                time.sleep(0.01)
            yield port
        finally:
            process.terminate()
