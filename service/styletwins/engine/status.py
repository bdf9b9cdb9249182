"""Counts, the model's age and the worker's lag."""

from typing import Any

import orjson

from styletwins.store.feed import Cursor, read_backlog, read_totals
from styletwins.store.head import read_head
from styletwins.store.keys import SHARDS
from styletwins.store.lease import holders
from styletwins.store.store import Store


def read_status(store: Store) -> dict[str, Any]:
    head, totals = read_head(store), read_totals(store)
    alive, training = holders(store)
    pending, lag = read_backlog(store, parse_cursors(head.cursors))
    generations = orjson.loads(head.history or "[]")
    return {
        "users": totals.users,
        "items": int(head.rows or 0) - int(head.deleted or 0),
        "events": totals.events,
        "model": generations[-1] if generations else None,
        "generations": generations,
        "training": training,
        "worker": {"alive": alive, "pending": pending, "lag_seconds": lag},
    }


def parse_cursors(text: str) -> list[Cursor]:
    if not text:
        return [Cursor(1, "0-0")] * SHARDS
    return [Cursor(*cursor) for cursor in orjson.loads(text)]


def cursors_text(cursors: list[Cursor]) -> str:
    return orjson.dumps([tuple(cursor) for cursor in cursors]).decode()
