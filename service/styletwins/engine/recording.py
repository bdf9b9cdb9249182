"""Adding events to histories, and taking them out."""

from collections.abc import Callable, Sequence

import numpy as np

from styletwins.domain.events import Events, EventTable, Kind
from styletwins.domain.history import first_touches, settle, settled_order
from styletwins.engine.catalogue_mirror import CatalogueMirror
from styletwins.engine.histories import redirected
from styletwins.engine.user_changes import (
    change_user,
    change_users,
    follow_merges,
    unless_unchanged,
)
from styletwins.store.packing import EVENT_SIZE, pack, unpack
from styletwins.store.store import Store
from styletwins.store.user_state import Change, UserState

# Takes a user's new packed history and state; gives their encoded profile.
Solver = Callable[[bytes, UserState], bytes]


class Arrivals:
    """A table's events in the store's rows, settled and grouped by user."""

    def __init__(self, mirror: CatalogueMirror, table: EventTable) -> None:
        self.user_ids = table.user_ids
        events = mirror.place(table)
        owners = table.owners
        if len(events) > 1:
            order = settled_order(events, owners)
            events, owners = events.take(order), owners[order]
        self.redirects = mirror.catalogue.redirects()
        self._events = events
        self._packed = pack(events)
        self.starts: list[int] = owners.searchsorted(np.arange(len(self.user_ids) + 1)).tolist()

    def of(self, user_row: int) -> Events:
        return self._events[self.starts[user_row] : self.starts[user_row + 1]]

    def packed(self, user_row: int) -> bytes:
        start, stop = self.starts[user_row : user_row + 2]
        return self._packed[start * EVENT_SIZE : stop * EVENT_SIZE]


def record(
    store: Store,
    arrivals: Arrivals,
    user_rows: Sequence[int],
    states: Sequence[UserState],
    solve: Solver | None = None,
    importing: bool = False,
) -> int:
    """Store these users' arrivals. Returns how many were older than their user's erasure."""
    skipped: dict[int, int] = {}

    def edit(position: int, named: UserState) -> Change | None:
        user_row, state = user_rows[position], follow_merges(store, named)
        new = arrivals.of(user_row)
        if erased_ms := max(named.erased_ms, state.erased_ms) + 1:
            skipped[position] = int(new["at"].searchsorted(erased_ms))
            new = new[skipped[position] :]
            packed = pack(new)
        else:
            packed = arrivals.packed(user_row)
        if not packed:
            return None
        change = Change(state)
        if not state.document:
            change.set_user({"id": arrivals.user_ids[user_row]})
        stored = state.packed
        if stored or not importing:
            history = redirected(unpack(stored), arrivals.redirects)
            if not importing:
                change.touches = pack(first_touches(history, new))
            packed = joined(history, new)
        change.set_history(packed)
        if solve:
            change.set_profile(solve(packed, state))
        return unless_unchanged(store, change)

    change_users(store, states, edit, importing)
    return sum(skipped.values())


def joined(history: Events, arrivals: Events) -> bytes:
    """The packed history that results when events arrive."""
    events = np.empty(len(history) + len(arrivals), history.dtype)
    events[: len(history)], events[len(history) :] = history, arrivals
    return pack(settle(events))


def delete_events(mirror: CatalogueMirror, digest: bytes, item: str, kind: Kind | None) -> None:
    mirror.follow()
    row = mirror.catalogue.row_of(item)
    if row is None:
        return

    def edit(named: UserState) -> Change | None:
        state = follow_merges(mirror.store, named)
        if not state.document:
            return None
        history = settle(redirected(unpack(state.packed), mirror.catalogue.redirects()))
        doomed = history["item"] == row
        if kind is not None:
            doomed &= history["kind"] == kind.value
        change = Change(state)
        change.set_history(pack(history[~doomed]))
        return unless_unchanged(mirror.store, change)

    change_user(mirror.store, digest, edit, deleting=True)
