"""Between trainings: recent counts, new and touched items, and the twins index."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import EVENT
from styletwins.engine.census import twin_flags
from styletwins.engine.mirror import Mirror
from styletwins.engine.served_model import Delta, ServedModel
from styletwins.engine.shopper import StoredShopper
from styletwins.engine.status import cursors_text, parse_cursors
from styletwins.engine.view import View
from styletwins.recommender.profiles import Profile
from styletwins.store.feed import Cursor, read_changes, trim_touches
from styletwins.store.head import read_head
from styletwins.store.keys import DIGEST_SIZE
from styletwins.store.lease import Lease, holders
from styletwins.store.models import append_delta
from styletwins.store.store import Store
from styletwins.store.users import read_users

# An item is re-solved on the events of its last so many users since the training.
_USERS_PER_ITEM = 300
_BEHIND_USERS = 2000

_Sighting = tuple[list[tuple[int, ...]], Profile]


class FastLoop:
    def __init__(self, store: Store, lease: Lease) -> None:
        self._store = store
        self._lease = lease
        self._mirror = Mirror(store)
        self._model: ServedModel | None = None
        self._users_from: list[int] = []
        self._sightings: defaultdict[int, dict[bytes, _Sighting]] = defaultdict(dict)
        self._rows_of: dict[bytes, set[int]] = {}

    @property
    def delta_bytes(self) -> int:
        return self._model.delta_bytes if self._model else 0

    @property
    def unusable_generation(self) -> str:
        return self._mirror.unusable

    def step(self) -> bool:
        """Publish one delta if anything has changed. Returns whether more is waiting."""
        if not read_head(self._store).generation:
            return False
        view, head = self._mirror.refresh(), self._mirror.head
        if head is None or not view.model.generation:
            return False
        if view.model is not self._model:
            self._begin(view.model)
        # Touches are counted once, by the stored cursor. Users are read again by a new leader,
        # which must rebuild its memory of their events.
        stored = zip(self._users_from, parse_cursors(head.cursors), strict=True)
        changes = read_changes(self._store, [Cursor(at, c.touches_after) for at, c in stored])
        if not changes.digests and not changes.touches:
            return False
        states = read_users(self._store, changes.digests)
        view = self._mirror.refresh()  # now holds every item that these users have touched
        if view.model is not self._model:
            return True
        # Asked now: a training that begins later starts from beyond these cursors.
        is_training = holders(self._store)[1]
        # `_delta` takes its events as published. Unless they are, the next step starts afresh.
        self._model = None
        delta = self._delta(view, [StoredShopper(view, state) for state in states], changes.touches)
        position, cursors = view.model.delta, cursors_text(changes.cursors)
        if append_delta(
            self._store, self._lease, head.generation, position, delta.encode(), cursors
        ):
            self._model = view.model
            self._users_from = [cursor.users_from for cursor in changes.cursors]
            # A training under way will need the touches since it began.
            if not is_training:
                trim_touches(self._store, changes.cursors)
            return len(states) >= _BEHIND_USERS
        return False

    def _begin(self, model: ServedModel) -> None:
        self._model = model
        self._users_from = [cursor.users_from for cursor in parse_cursors(model.meta["cursors"])]
        self._sightings.clear()
        self._rows_of.clear()

    def _delta(self, view: View, shoppers: Sequence[StoredShopper], touches: bytes) -> Delta:
        recommender = view.model.recommender
        touched: set[int] = set()
        digests, vectors, flags = [], [], []
        for shopper in shoppers:
            if shopper.profile is None:
                shopper.profile = shopper.solve()
            touched |= self._note(view, shopper)
            vectors.append(recommender.twin_vector(shopper.profile))
            digests.append(shopper.digest)
            flags.append(twin_flags(shopper.user))
        rows = np.array(sorted(touched), np.int32)
        return Delta(
            np.frombuffer(touches, np.uint8),
            rows,
            self._solve_items(view, rows),
            np.frombuffer(b"".join(digests), np.uint8).reshape(-1, DIGEST_SIZE),
            np.array(vectors, np.float32),
            np.array(flags, np.uint8),
        )

    def _note(self, view: View, shopper: StoredShopper) -> set[int]:
        """Remember the user's events that the training did not see; return the items changed."""
        meta, history, digest = view.model.meta, shopper.history, shopper.digest
        is_new = (history["at"] >= meta["read_at"]) | (history["item"] >= meta["items"])
        by_item = defaultdict(list)
        for event in history[is_new].tolist():
            by_item[event[1]].append(event)
        changed = self._rows_of.pop(digest, set()) - by_item.keys()
        for row in changed:
            self._sightings[row].pop(digest, None)
        if shopper.profile is None:
            return changed
        self._rows_of[digest] = set(by_item)
        for row, events in by_item.items():
            sightings = self._sightings[row]
            if digest not in sightings or sightings[digest][0] != events:
                changed.add(row)
            sightings[digest] = events, shopper.profile
            if len(sightings) > _USERS_PER_ITEM:
                del sightings[next(iter(sightings))]
        return changed

    def _solve_items(self, view: View, rows: NDArray[np.int32]) -> NDArray[np.float32]:
        if not len(rows):
            return np.empty((0, 0), np.float32)
        events, profiles = [], []
        for row in rows.tolist():
            for theirs, profile in self._sightings[row].values():
                events += theirs
                profiles += [profile] * len(theirs)
        return view.model.recommender.refresh_items(
            rows, np.array(events, EVENT), profiles, view.scales
        )
