"""Loading a store from files' contents, and reading all of it back."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.events import EventTable
from styletwins.domain.filters import Filter
from styletwins.domain.records import Item, User
from styletwins.engine.accounts import put_users
from styletwins.engine.catalogue_mirror import CatalogueMirror
from styletwins.engine.histories import scan_histories
from styletwins.engine.items import Refusals, patch_items, put_acceptable_items
from styletwins.engine.merging import finish_merges, merge_users
from styletwins.engine.recording import Arrivals, record
from styletwins.store.head import set_field
from styletwins.store.keys import digest_of, shard_of
from styletwins.store.store import Store
from styletwins.store.users import read_users, scan_users

_BATCH = 2000


def import_events(store: Store, table: EventTable, progress: Callable[[int], None]) -> int:
    """Store the events with no solving. Returns how many an erasure of their user turned away."""
    arrivals = Arrivals(_followed(store), table)
    digests = [digest_of(user_id) for user_id in table.user_ids]
    rows_per_user = np.bincount(table.owners, minlength=len(digests))
    by_shard = sorted(range(len(digests)), key=lambda row: shard_of(digests[row]))
    skipped = 0
    for start in range(0, len(by_shard), _BATCH):
        rows = by_shard[start : start + _BATCH]
        states = read_users(store, [digests[row] for row in rows])
        skipped += record(store, arrivals, rows, states, importing=True)
        progress(int(rows_per_user[rows].sum()))
    return skipped


def import_items(store: Store, items: Sequence[Item]) -> Refusals:
    return [
        (start + position, cause)
        for start in range(0, len(items), _BATCH)
        for position, cause in put_acceptable_items(_mirror(store), items[start : start + _BATCH])
    ]


def hide_absent_items(store: Store, ids: set[str]) -> int:
    mirror = _followed(store)
    catalogue = mirror.catalogue
    on_offer = catalogue.eligible(Filter()).copy()
    on_offer[[row for row in map(catalogue.row_of, ids) if row is not None]] = False
    patches = [{"id": catalogue.ids[row], "available": False} for row in np.flatnonzero(on_offer)]
    for start in range(0, len(patches), _BATCH):
        patch_items(mirror, patches[start : start + _BATCH])
    return len(patches)


def import_users(store: Store, users: Sequence[User]) -> Refusals:
    refusals: Refusals = []
    for start in range(0, len(users), _BATCH):
        some = users[start : start + _BATCH]
        erased = set(put_users(store, some, importing=True))
        for position, user in enumerate(some):
            try:
                if position in erased:
                    raise InvalidInputError("this user was erased")
                for merged_id in user.get("merged_ids", ()):
                    merge_users(store, merged_id, user["id"])
            except InvalidInputError as error:
                refusals.append((start + position, error.message))
    return refusals


def request_training(store: Store) -> None:
    set_field(store, "wanted", secrets.token_hex(8))


def export_events(store: Store) -> Iterator[EventTable]:
    finish_merges(store)
    mirror = _followed(store)
    for states, events, owners in scan_histories(mirror):
        user_ids = [user["id"] for state in states if (user := state.user)]
        rows, events["item"] = np.unique(events["item"], return_inverse=True)
        item_ids = [mirror.catalogue.ids[row] for row in rows]
        if len(events):
            yield EventTable(events, owners, user_ids, item_ids, mirror.scales)


def export_items(store: Store) -> Iterator[Item]:
    catalogue = _followed(store).catalogue
    for row, item_id in enumerate(catalogue.ids):
        if catalogue.row_of(item_id) == row:
            yield catalogue.item(row)


def export_users(store: Store) -> Iterator[User]:
    finish_merges(store)
    for states in scan_users(store):
        yield from (user for state in states if (user := state.user))


@lru_cache(maxsize=1)
def _mirror(store: Store) -> CatalogueMirror:
    """An import comes in many batches, which share one copy of the catalogue."""
    return CatalogueMirror(store)


def _followed(store: Store) -> CatalogueMirror:
    _mirror(store).follow()
    return _mirror(store)
