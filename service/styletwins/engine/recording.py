"""Adding events to histories, and taking them out."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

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
from styletwins.store.packing import pack, records_of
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
        self._records = records_of(pack(events))
        self.starts: list[int] = owners.searchsorted(np.arange(len(self.user_ids) + 1)).tolist()

    def of(self, user_row: int) -> Events:
        return self._records[self.starts[user_row] : self.starts[user_row + 1]]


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
        if not len(new):
            return None
        change = Change(state)
        if not state.document:
            change.set_user({"id": arrivals.user_ids[user_row]})
        packed = new.tobytes()
        if state.n_events or not importing:
            history = _history(state, arrivals.redirects)
            touches = first_touches(history, new)
            if not importing:
                change.touches = touches.tobytes()
            packed = history.tobytes() + packed
            if len(touches) < len(new) or (len(history) and history["at"][-1] >= new["at"][0]):
                packed = settle(records_of(packed)).tobytes()
        change.set_history(packed)
        if solve:
            change.set_profile(solve(packed, state))
        return unless_unchanged(store, change)

    change_users(store, states, edit, importing)
    return sum(skipped.values())


def _history(state: UserState, redirects: NDArray[np.int32] | None) -> Events:
    records = records_of(state.packed)
    return records if redirects is None else settle(redirected(records.copy(), redirects))


def delete_events(mirror: CatalogueMirror, digest: bytes, item: str, kind: Kind | None) -> None:
    mirror.follow()
    row = mirror.catalogue.row_of(item)
    if row is None:
        return

    def edit(named: UserState) -> Change | None:
        state = follow_merges(mirror.store, named)
        if not state.document:
            return None
        history = _history(state, mirror.catalogue.redirects())
        doomed = history["item"] == row
        if kind is not None:
            doomed &= history["kind"] == kind.value
        change = Change(state)
        change.set_history(history[~doomed].tobytes())
        return unless_unchanged(mirror.store, change)

    change_user(mirror.store, digest, edit, deleting=True)
