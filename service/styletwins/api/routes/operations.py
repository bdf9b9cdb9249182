"""Watching and steering the service."""

from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from styletwins.api import metrics, replies
from styletwins.api.failures import Reply
from styletwins.api.routing import Call, Routes
from styletwins.engine.bulk import request_training
from styletwins.engine.status import read_status
from styletwins.store.lease import holders

routes = Routes()


@routes.add("GET", "/v1/status", gives=replies.Status)
def status(call: Call, _: dict[str, Any]) -> Any:
    """Counts, the model's age and quality, and the worker's lag."""
    return read_status(call.shop.store)


@routes.add("POST", "/v1/model/refresh", gives=replies.Refresh, status=202)
def refresh(call: Call, _: dict[str, Any]) -> Any:
    """Ask a worker to train a new generation."""
    request_training(call.shop.store)
    return {"worker_alive": holders(call.shop.store)[0]}


@routes.add("GET", "/metrics")
def prometheus(call: Call, _: dict[str, Any]) -> Reply:
    """Prometheus text, summed over this instance's processes."""
    return Reply(
        200, metrics.exposition(call.shop.store), [("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)]
    )
