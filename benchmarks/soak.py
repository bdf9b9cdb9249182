"""Check that memory stays flat under steady traffic: `python -m benchmarks.soak`.

The shop's data keeps its size: a fixed set of users and items is written over and over. So
whatever grows is a leak.
"""

import contextlib
import json
import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import click

from styletwins.engine.bulk import export_items
from tests.faults.shops import trained_store
from tests.support.redis_servers import RedisServer
from tests.support.service import Client, Service

CLIENTS, USERS_EACH = 4, 25
SECONDS_BETWEEN_MODELS = 15
THINKING_SECONDS = 0.2  # leaves the trainer, which yields to requests, some of the cores
# The first part of a run fills the bounded caches and logs, and is left out of the verdict.
PARTS, MOST_GROWTH = 4, 1.05


def keep_shopping(client, name, items, stop):
    """Return the number of requests made. Any failure ends the run."""
    chance, requests = random.Random(name), 0
    while not stop.wait(THINKING_SECONDS):
        user, guest = (
            f"{name}-{role}-{chance.randrange(USERS_EACH)}" for role in ("user", "guest")
        )
        seen = chance.sample(items, 10)
        ids = [item["id"] for item in seen]
        events = [{"user": guest, "item": item, "rating": chance.randint(1, 5)} for item in ids]
        visit = [
            ("DELETE", "/v1/users", None, {"user": user}),
            ("DELETE", "/v1/users", None, {"user": guest}),
            ("POST", "/v1/events", {"events": events}, {}),
            ("POST", "/v1/users/merge", {"from": guest, "into": user}, {}),
            ("POST", "/v1/events", {"user": user, "item": ids[0], "type": "purchase"}, {}),
            ("PATCH", "/v1/items", {"id": ids[0], "attributes": {"stock": requests}}, {}),
            ("GET", "/v1/recommendations", None, {"user": user, "explain": True}),
            ("GET", "/v1/popular", None, {"where": f"price<{chance.randrange(200)}"}),
            ("GET", "/v1/search", None, {"user": user, "q": seen[0]["title"]}),
            ("GET", "/v1/similar", None, {"item": ids[1]}),
            ("GET", "/v1/twins/picks", None, {"user": user}),
            ("POST", "/v1/rerank", {"user": user, "items": ids}, {}),
        ]
        for method, path, body, query in visit:
            client.request(method, path, body, **query).raise_for_status()
        requests += len(visit)
    return requests


def measure(service, redis):
    """Megabytes: the processes' resident memory, and what Redis has allocated."""
    sizes = {
        "api": sum(process.memory_info().rss for process in service.processes("api")[1:]),
        "worker": service.processes("worker")[0].memory_info().rss,
        "redis": redis.client.info("memory")["used_memory"],
    }
    return {name: size / 1e6 for name, size in sizes.items()}


def soak(service, redis, items, seconds):
    stop, samples = threading.Event(), []
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [
            pool.submit(keep_shopping, Client(service.url, service.key), n, items, stop)
            for n in range(CLIENTS)
        ]
        try:
            while len(samples) < seconds and not any(client.done() for client in clients):
                time.sleep(1)
                samples.append(measure(service, redis))
        finally:
            stop.set()
    requests = sum(client.result() for client in clients)
    parts = [samples[n * seconds // PARTS : (n + 1) * seconds // PARTS] for n in range(PARTS)]
    return {
        "requests": requests,
        "generations": service.client.get("/v1/status")["model"]["generation"],
        "median_megabytes": {
            name: [round(median(sample[name] for sample in part), 2) for part in parts]
            for name in samples[0]
        },
    }


@click.command()
@click.option("--seconds", default=360, show_default=True, type=click.IntRange(PARTS, 86_400))
def main(seconds: int) -> None:
    """Print the memory in each quarter of the run. Exit with 1 if any has grown by 5%."""
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(durable=True) as redis,
        trained_store(redis.url, seed=0) as store,
        contextlib.redirect_stdout(sys.stderr),
        Service(
            folder,
            *("--workers", 2),
            redis_url=redis.url,
            prefix=store.keys.prefix,
            train_every_seconds=SECONDS_BETWEEN_MODELS,
        ) as service,
    ):
        figures = soak(service, redis, list(export_items(store)), seconds)
    click.echo(json.dumps(figures, indent=2))
    sys.exit(any(mb[-1] > MOST_GROWTH * mb[1] for mb in figures["median_megabytes"].values()))


if __name__ == "__main__":
    main()
