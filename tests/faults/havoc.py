"""Kills, pauses and restarts the parts of a service under traffic, then audits the store."""

import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product

import psutil

from styletwins.domain.errors import UnavailableError
from styletwins.engine.training import train_now
from styletwins.store.models import SupersededError
from tests.faults.traffic import PATIENCE_SECONDS, Traffic
from tests.support.processes import is_running, wait_for
from tests.support.service import Service

FAULTS = [
    *product(["kill", "pause", "restart"], ["api", "worker", "redis"]),
    ("kill", "gunicorn"),
    ("kill", "service"),
]
_SIGNALS = {"kill": signal.SIGKILL, "restart": signal.SIGTERM}


class Havoc:
    """Faults in different parts overlap. The service restarts its own children, but not Redis."""

    def __init__(self, service, redis, store, seed, longest_pause):
        self._service, self._redis, self._store = service, redis, store
        self._random = random.Random(seed)
        self._longest_pause = longest_pause
        self.done = Counter()

    def wreak(self, n, traffic, longest_gap):
        under_way, trainings = {}, []
        with ThreadPoolExecutor(len(FAULTS)) as pool:
            for number, (action, part) in enumerate(self._deal(n)):
                if number % len(FAULTS) == 0 and all(each.done() for each in trainings):
                    trainings.append(pool.submit(self._swap_model))
                if part in under_way:
                    under_way[part].result()
                # Most faults wait for the service to work again; the rest hit its recovery.
                if self._random.random() < 0.8:
                    traffic.await_writes(10)
                time.sleep(self._random.uniform(0, longest_gap))
                seconds = self._longest_pause * self._random.random() ** 2
                self.done[f"{action} {part}"] += 1
                if part == "service":
                    self._service.kill()
                    self._service.start()
                elif part == "redis":
                    under_way[part] = pool.submit(self._strike_redis, action, seconds)
                else:
                    victims = self._victims(part, self._random.random())
                    under_way[part] = pool.submit(_strike, victims, action, seconds)
        for task in [*under_way.values(), *trainings]:
            task.result()

    def _swap_model(self):
        """The worker seldom lives long enough to publish, so this does as `styletwins train`."""
        with suppress(UnavailableError, SupersededError):
            train_now(self._store)

    def _deal(self, n):
        rounds = [self._random.sample(FAULTS, len(FAULTS)) for _ in range(0, n, len(FAULTS))]
        return [fault for faults in rounds for fault in faults][:n]

    def _victims(self, part, share):
        def alive():
            found = self._service.processes("worker" if part == "worker" else "api")
            return [*filter(is_running, found[1:] if part == "api" else found)]

        found = wait_for(alive, f"the {part} to be restarted")
        # The worker with its trainer, one of the API's processes, or their master.
        return {"worker": found, "api": [found[int(share * len(found))]]}.get(part, found[:1])

    def _strike_redis(self, action, seconds):
        _strike([psutil.Process(self._redis.process.pid)], action, seconds)
        if action != "pause":
            self._redis.process.wait()
            time.sleep(seconds / 4)
            self._redis.start()


def _strike(processes, action, seconds):
    _signal(processes, _SIGNALS.get(action, signal.SIGSTOP))
    if action == "pause":
        time.sleep(seconds)
        _signal(processes, signal.SIGCONT)


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def run_faults(store, redis, folder, faults, seed, longest_pause, longest_gap):
    """Return the run's figures. `store` holds a trained shop, on the durable server `redis`."""
    settings = {"redis_url": redis.url, "prefix": store.keys.prefix}
    with Service(folder, "--workers", 2, **settings) as service:
        havoc = Havoc(service, redis, store, seed, longest_pause)
        with Traffic(store, [service], seed) as traffic:
            havoc.wreak(faults, traffic, longest_gap)
            traffic.await_writes(20)
        lost, unexpected = traffic.audit()
        generation = await_recovery(service)
        return {
            "faults": dict(havoc.done),
            **traffic.outcomes,
            "longest_wait_seconds": round(traffic.longest_wait, 1),
            "lost": sorted(lost),
            "unexpected": sorted(unexpected),
            "tracebacks": service.log.count("Traceback"),
            "generations": generation,
        }


def await_recovery(service):
    """Wait until a worker has caught up and has published a new model; return its number."""
    client = service.client
    wait_for(lambda: client.status_of("/readyz") == 200, "the API to be ready")
    before = client.get("/v1/status")["model"]["generation"]
    client.post("/v1/model/refresh")

    def recovered():
        status = client.get("/v1/status")
        generation, worker = status["model"]["generation"], status["worker"]
        return generation > before and worker["alive"] and not worker["pending"] and generation

    return wait_for(recovered, "the worker to recover", PATIENCE_SECONDS)
