"""Prometheus metrics: counted in each process, summed when they are read."""

import os
from collections.abc import Iterator
from functools import cache
from typing import Any

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from styletwins.domain.errors import StyleTwinsError
from styletwins.domain.times import now_ms, parse_time
from styletwins.engine.status import read_status
from styletwins.store.store import Store

_BUCKETS = (0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
_SECONDS = Histogram("styletwins_request_seconds", "Time to reply", ["route"], buckets=_BUCKETS)
_RESPONSES = Counter("styletwins_responses", "Replies", ["route", "status"])
EVENTS = Counter("styletwins_events", "Events accepted")


def observe(route: str, status: int, seconds: float) -> None:
    histogram, counter = _labelled(route, status)
    histogram.observe(seconds)
    counter.inc()


@cache
def _labelled(route: str, status: int) -> tuple[Histogram, Counter]:
    return _SECONDS.labels(route), _RESPONSES.labels(route, status)


def exposition(store: Store) -> bytes:
    registry = CollectorRegistry(auto_describe=False)
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(REGISTRY)
    registry.register(_StoreGauges(store))
    return generate_latest(registry)


class _StoreGauges(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            gauges = _gauges(read_status(self._store))
        except StyleTwinsError:
            gauges = []
        yield GaugeMetricFamily("styletwins_store_up", "Whether Redis answers", bool(gauges))
        for name, meaning, value in gauges:
            if value is not None:
                yield GaugeMetricFamily(f"styletwins_{name}", meaning, value)


def _gauges(status: dict[str, Any]) -> list[tuple[str, str, float | None]]:
    worker, model = status["worker"], status["model"]
    gauges = [
        ("stored_users", "Users in the store", status["users"]),
        ("stored_items", "Items in the store", status["items"]),
        ("stored_events", "Events in the store", status["events"]),
        ("worker_alive", "Whether a worker leads", worker["alive"]),
        ("worker_pending", "Changed users that await the worker", worker["pending"]),
        ("worker_lag_seconds", "How long the first of them has waited", worker["lag_seconds"]),
    ]
    if model:
        age, quality = (now_ms() - parse_time(model["trained_at"])) / 1000, model["quality"]
        gauges += [
            ("model_generation", "Number of the current model", model["generation"]),
            ("model_age_seconds", "Time since it was trained", age),
            ("model_ndcg", "Its NDCG@10 on held-out events", quality.get("ndcg")),
            ("trending_ndcg", "That of the trending list", quality.get("trending_ndcg")),
            ("model_rmse", "Its RMSE on held-out ratings", quality.get("rmse")),
        ]
    return gauges
