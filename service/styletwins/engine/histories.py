"""Stored histories as the catalogue now reads them."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from styletwins.catalogue.catalogue import Catalogue
from styletwins.domain.events import Events
from styletwins.domain.history import settled_order
from styletwins.domain.scales import Scale
from styletwins.engine.catalogue_mirror import CatalogueMirror
from styletwins.store.packing import unpack
from styletwins.store.user_state import UserState
from styletwins.store.users import scan_users


def is_placed(events: Events, n_items: int, scales: Sequence[Scale]) -> NDArray[np.bool_]:
    """Mark the events whose item and scale a copy of the catalogue has."""
    return (events["item"] < n_items) & (events["scale"] < max(len(scales), 1))


def redirected(events: Events, redirects: NDArray[np.int32] | None) -> Events:
    """Move events on an id that has since become an alias to its item, in place."""
    if redirects is not None:
        rows = events["item"]
        covered = rows < len(redirects)
        rows[covered] = redirects[rows[covered]]
    return events


def current_events(
    events: Events, owners: NDArray[np.int32], catalogue: Catalogue, scales: Sequence[Scale]
) -> tuple[Events, NDArray[np.int32]]:
    """Histories with aliases resolved, and without events whose item a failover lost."""
    redirects = catalogue.redirects()
    placed = is_placed(events, len(catalogue), scales)
    if not placed.all():
        events, owners = events[placed], owners[placed]
    if redirects is None:
        return events, owners
    order = settled_order(redirected(events, redirects), owners)
    return events.take(order), owners[order]


def history_of(packed: bytes, catalogue: Catalogue, scales: Sequence[Scale]) -> Events:
    events = unpack(packed)
    return current_events(events, np.zeros(len(events), np.int32), catalogue, scales)[0]


def scan_histories(
    mirror: CatalogueMirror, limit_per_shard: int = 0
) -> Iterator[tuple[list[UserState], Events, NDArray[np.int32]]]:
    """Yield batches of users, their histories end to end, and each event's user in the batch."""
    for states in scan_users(mirror.store, limit_per_shard):
        events = unpack(b"".join(state.packed for state in states))
        if not is_placed(events, len(mirror.catalogue), mirror.scales).all():
            mirror.follow()
        lengths = [state.n_events for state in states]
        owners = np.repeat(np.arange(len(states), dtype=np.int32), lengths)
        yield states, *current_events(events, owners, mirror.catalogue, mirror.scales)
