"""Concurrent clients with ledgers, and the audit of the store against them."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import requests

from styletwins.domain.events import Kind
from styletwins.engine import bulk
from styletwins.engine.status import read_status
from tests.faults.ledger import Ledger
from tests.support.processes import wait_for
from tests.support.service import Client

# A request that has had no success for this long counts as a hang.
PATIENCE_SECONDS = 120
_THINKING_SECONDS = 0.02


class Traffic:
    """While entered, the clients write to the services. Leaving raises what any of them found."""

    def __init__(self, store, services, seed, clients=6):
        self._store, self._services = store, services
        self._before = _contents(store)
        catalogue = [item["id"] for item in bulk.export_items(store) if "categories" in item]
        name = f"client{len(self._before)}"
        self._ledgers = [
            Ledger(f"{name}.{n}", self._sender(), catalogue, seed) for n in range(clients)
        ]
        self._lock, self._stop = threading.Lock(), threading.Event()
        self.outcomes = Counter()
        self.longest_wait = 0.0

    def __enter__(self):
        self._pool = ThreadPoolExecutor(len(self._ledgers))
        self._clients = [self._pool.submit(self._keep_writing, each) for each in self._ledgers]
        self.await_writes(20)
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._pool.shutdown()
        self._raise_failure()

    def await_writes(self, n):
        goal = self.outcomes["writes"] + n
        wait_for(
            lambda: self._raise_failure() or self.outcomes["writes"] >= goal,
            "writes to be accepted",
            PATIENCE_SECONDS,
        )

    def audit(self):
        """Return the facts that the store lacks, and those that it should not hold."""
        expected = set(self._before)
        for ledger in self._ledgers:
            for user, ratings in ledger.ratings.items():
                expected |= {
                    ("event", user, item, Kind.RATING, rating - 1)
                    for item, (_, rating) in ratings.items()
                }
                if ratings or not user.startswith("shared"):
                    expected.add(("user", user))
            expected |= {("merge", guest, user) for guest, user in ledger.merged.items()}
            expected |= set(map(_item_fact, ledger.items.values()))
        found, status = _contents(self._store), read_status(self._store)
        counts = Counter(fact[0] for fact in found)
        assert (status["users"], status["events"]) == (counts["user"], counts["event"])
        return expected - found, found - expected

    def _keep_writing(self, ledger):
        while not self._stop.wait(_THINKING_SECONDS):
            ledger.step()

    def _raise_failure(self):
        for client in self._clients:
            if client.done():
                client.result()

    def _sender(self):
        clients = [Client(service.url, service.key) for service in self._services]

        def send(method, path, body, **query):
            started = time.monotonic()
            while not (response := self._try(random.choice(clients), method, path, body, query)):
                assert time.monotonic() - started < PATIENCE_SECONDS, f"{path} never succeeded"
                time.sleep(0.1)
            self._count("reads" if method == "GET" else "writes", time.monotonic() - started)
            return response.json() if response.content else None

        return send

    def _try(self, client, method, path, body, query):
        """The response, or None if the request must be resent. A timeout is raised."""
        try:
            response = client.request(method, path, body, **query)
        except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            return self._count("cut")
        if response.ok:
            return response
        assert response.status_code == 503, f"{method} {path} {body or query}: {response.text}"
        assert response.json()["error"]["code"] == "unavailable"
        assert int(response.headers["Retry-After"]) > 0
        return self._count("unavailable")

    def _count(self, outcome, waited=0.0):
        with self._lock:
            self.outcomes[outcome] += 1
            self.longest_wait = max(self.longest_wait, waited)


def _contents(store):
    facts = set(map(_item_fact, bulk.export_items(store)))
    for user in bulk.export_users(store):
        facts.add(("user", user["id"]))
        facts |= {("merge", guest, user["id"]) for guest in user.get("merged_ids", ())}
    for table in bulk.export_events(store):
        events = table.events[["item", "kind", "level"]].tolist()
        facts |= {
            ("event", table.user_ids[owner], table.item_ids[item], kind, level)
            for owner, (item, kind, level) in zip(table.owners, events, strict=True)
        }
    return facts


def _item_fact(item):
    return "item", repr(sorted(item.items()))
