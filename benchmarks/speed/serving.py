"""Requests over HTTP beside the reference stack, on a real ratings file."""

import random
import sys
from functools import partial
from itertools import permutations

import pandas as pd

from benchmarks.speed import rig
from benchmarks.speed.load import drive, get, post, rate_of
from benchmarks.speed.rig import in_turns, report
from tests.support.redis_servers import RedisServer

WORDS = "wool silk linen denim coat dress shirt skirt boots scarf red blue green black grey".split()  # noqa: SIM905


def run(path, folder):
    ratings = pd.read_csv(path)
    rng = random.Random(0)
    users, items = ([str(x) for x in ratings[name].unique()] for name in ratings.columns[:2])
    rng.shuffle(users)
    _, user_ids, vectors = rig.fit_reference(folder, ratings)
    with RedisServer(durable=True) as server:
        rig.run_measured(
            [sys.executable, "-m", "benchmarks.speed.reference_import", path, server.url]
        )
        server.client.mset(
            {f"vector:{u}": v.tobytes() for u, v in zip(user_ids, vectors, strict=True)}
        )
        rig.command(folder, server, "import", "events", path)
        rig.command(folder, server, "train")
        with rig.our_service(folder, server) as ours, rig.reference_service(folder, server) as peer:
            _after_a_swap(ours, peer, users)
            top_ten = _reads(ours.port, peer, users)
            _other_reads(ours, top_ten, users, items, rng)
            _during_a_training(ours, users)
            _writes(ours.port, peer, users, items, rng)


def _lists(users, path="/v1/recommendations"):
    return [get(path, user=user) for user in users]


def _after_a_swap(ours, peer, users):
    def swapped():
        ours.run("train")
        return rate_of(ours.port, _lists(users), seconds=6, once=True)

    rates = in_turns(swapped, partial(rate_of, peer, _lists(users)), rounds=1)
    report("Top-10, each user's first read after a model swap", *rates)


def _reads(ours, peer, users):
    top_ten, reference, stored, empty = in_turns(
        partial(rate_of, ours, _lists(users)),
        partial(rate_of, peer, _lists(users)),
        partial(rate_of, peer, _lists(users, "/stored")),
        partial(rate_of, peer, _lists(users, "/empty")),
    )
    report("Top-10, repeated reads", top_ten, reference)
    report("The same, against reading a stored vector", top_ten, stored)
    report("The same, against an empty Flask route", top_ten, empty)
    return top_ten


def _other_reads(ours, top_ten, users, items, rng):
    """A ratings file has no titles, so generated ones are given to a tenth of the items."""
    titled = [{"id": item, "title": " ".join(rng.sample(WORDS, 4))} for item in items[::11]]
    ours.client.put("/v1/items", {"items": titled})
    requests = {
        "Rerank of 100 ids": lambda u: post(
            "/v1/rerank", {"user": u, "items": rng.sample(items, 100)}
        ),
        "Twins": lambda user: get("/v1/twins", user=user),
        "Similar": lambda _: get("/v1/similar", item=rng.choice(items)),
        "Search, 210 queries": lambda user: get(
            "/v1/search", user=user, q=" ".join(rng.sample(WORDS, 2))
        ),
    }
    measures = [partial(rate_of, ours.port, [*map(make, users)]) for make in requests.values()]
    for name, rate in zip(requests, in_turns(*measures), strict=True):
        report(f"{name}, against our top-10", rate, top_ten)
    queries = [" ".join(words) for words in rng.sample([*permutations(WORDS, 4)], len(users))]
    novel = [get("/v1/search", user=user, q=q) for user, q in zip(users, queries, strict=True)]
    report("Search, every query new", rate_of(ours.port, novel, seconds=6, once=True), top_ten)


def _during_a_training(ours, users):
    def generation():
        return ours.client.get("/v1/status")["model"]["generation"]

    def swapped_two_seconds_ago():
        seen.append(generation() > first)
        return sum(seen) > 4

    paced = partial(drive, ours.port, _lists(users), pause_ms=4)
    first, seen, idle = generation(), [], paced(seconds=8)
    ours.client.post("/v1/model/refresh")
    busy = paced(seconds=300, until=swapped_two_seconds_ago)
    note = f"{busy.rate:,.0f} requests/s, {busy.failed} failed"
    report("p99 during a training and swap, against idle", busy.p99_ms, idle.p99_ms, " ms", note)


def _writes(ours, peer, users, items, rng):
    def events(n):
        return [
            {"user": users[k % len(users)], "item": rng.choice(items), "rating": rng.randint(1, 5)}
            for k in range(n)
        ]

    def rate_then_read(port, write, read):
        pairs = [(post(write, event), get(read, user=event["user"])) for event in events(20_000)]
        return rate_of(port, [request for pair in pairs for request in pair], together=2)

    def read_after_writes(port, read):
        rate_of(port, [post("/v1/events", e) for e in events(len(users))], seconds=8, once=True)
        return rate_of(port, _lists(users, read), once=True)

    pairs, solved_on_write, solved_on_read = in_turns(
        partial(rate_then_read, ours, "/v1/events", "/v1/recommendations"),
        partial(rate_then_read, peer, "/v1/events", "/stored"),
        partial(rate_then_read, peer, "/store-only", "/v1/recommendations"),
    )
    report("Rate, then read the fresh list", pairs, solved_on_write)
    report("The same, against solving only on the read", pairs, solved_on_read)
    rates = (read_after_writes(port, "/v1/recommendations") for port in (ours, peer))
    report("Top-10, each user's first read after a write", *rates)
