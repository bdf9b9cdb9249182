"""Datasets whose rows say nothing of the file they came from."""

from collections.abc import Iterable, Sequence

import numpy as np

from styletwins.domain.events import EventTable
from styletwins.domain.records import Item, User
from styletwins.recommender.dataset import Dataset


def dataset_of(
    table: EventTable, items: Sequence[Item] = (), users: Sequence[User] = ()
) -> Dataset:
    """Join events to their descriptions, giving users and items shuffled rows.

    Rows break ties between scores and between times. In a file's own order they would tell of
    held-out events, since a popular or an old item tends to be named first.
    """
    described = {item["id"]: item for item in items}
    aliases = {alias: item["id"] for item in items for alias in item.get("aliases", ())}
    item_ids = [aliases.get(name, name) for name in table.item_ids]
    item_rows = _shuffled_rows([*item_ids, *described])
    user_rows = _shuffled_rows(table.user_ids)
    attributes = {user["id"]: user.get("attributes", {}) for user in users}

    events = table.events.copy()
    events["item"] = np.array([item_rows[name] for name in item_ids], np.int32)[events["item"]]
    return Dataset.of(
        events,
        np.array([user_rows[name] for name in table.user_ids], np.int32)[table.owners],
        table.scales,
        [described.get(name, {"id": name}) for name in item_rows],
        [attributes.get(name, {}) for name in user_rows],
    )


def _shuffled_rows(ids: Iterable[str]) -> dict[str, int]:
    names = sorted(set(ids))
    order = np.random.default_rng(0).permutation(len(names))
    return {names[place]: row for row, place in enumerate(order.tolist())}
