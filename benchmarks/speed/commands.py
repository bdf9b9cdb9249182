"""Import, training, start-up and Redis memory, on a real ratings file."""

import sys
import time
from contextlib import closing
from unittest.mock import patch

import pandas as pd

from benchmarks.speed import rig
from benchmarks.speed.load import get, rate_of
from benchmarks.speed.rig import in_turns, report
from styletwins.engine import training
from styletwins.recommender.training import train
from styletwins.store.store import Store
from tests.support.processes import environment
from tests.support.redis_servers import RedisServer
from tests.support.service import STYLETWINS, Client


def run(path, folder):
    ratings = pd.read_csv(path)
    users = [str(user) for user in ratings[ratings.columns[0]].unique()]

    def imported(load):
        with RedisServer(durable=True) as server:
            return load(server)[0]

    peer_import = [sys.executable, "-m", "benchmarks.speed.reference_import", path]
    seconds = in_turns(
        lambda: imported(lambda server: rig.command(folder, server, "import", "events", path)),
        lambda: imported(lambda server: rig.run_measured([*peer_import, server.url])),
    )
    report("Import, against pandas and an HSET a row", *seconds, " s")

    with RedisServer(durable=True) as server:
        rig.command(folder, server, "import", "events", path)
        seconds = in_turns(
            lambda: rig.command(folder, server, "train")[0],
            lambda: rig.fit_reference(folder, ratings)[0],
        )
        report("`styletwins train`, against one fit of implicit ALS", *seconds, " s")
        _memory(folder, server, users, len(ratings))
        _second_start(folder, server, path, users[0])


def _memory(folder, server, users, n_events):
    def bytes_an_event():
        """With every user's vector stored, and the API's connections closed."""
        with rig.our_service(folder, server, "--no-worker") as ours:
            rate_of(ours.port, [get("/v1/recommendations", user=user) for user in users])
            time.sleep(1)
        return server.client.info("memory")["used_memory"] / n_events

    report("Redis memory an event, with two generations", bytes_an_event(), unit=" B")
    trained = []

    def train_once(dataset):
        # What is stored does not depend on how long the fit took.
        trained[:] = trained or [train(dataset)]
        return trained[0]

    with closing(Store.connect(server.url)) as store, patch.object(training, "train", train_once):
        for _ in range(50):
            training.train_now(store)
    report("The same after publishing 50 more", bytes_an_event(), unit=" B")


def _second_start(folder, server, path, user):
    for arguments in (["import", "events", path], ["train"]):
        rig.run_measured([*STYLETWINS, *arguments], environment(data=folder / "data"))
    server.client.hset(f"ratings:{user}", pd.read_csv(path, nrows=1).iloc[0, 1].item(), 5)

    def first_list(port, started):
        Client(f"http://127.0.0.1:{port}", "test-key").get("/v1/recommendations", user=user)
        return time.perf_counter() - started

    def ours():
        started = time.perf_counter()
        with rig.our_service(folder, None) as service:
            seconds = first_list(service.port, started)
            service.stop()
            return seconds

    def peer():
        started = time.perf_counter()
        with rig.reference_service(folder, server) as port:
            return first_list(port, started)

    report("Start to first list, our local Redis included", *in_turns(ours, peer), " s")
