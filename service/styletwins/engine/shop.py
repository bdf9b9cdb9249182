"""The service's entry to the store: pins a view, finds shoppers and records their events."""

import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from styletwins.domain.events import Event, EventTable
from styletwins.engine.histories import is_placed
from styletwins.engine.mirror import HEAD_CACHE_SECONDS, Mirror
from styletwins.engine.recording import Arrivals, record
from styletwins.engine.shopper import Shopper, StoredShopper
from styletwins.engine.user_changes import follow_merges
from styletwins.engine.view import View
from styletwins.store.head import stamp_command
from styletwins.store.keys import digest_of
from styletwins.store.packing import unpack
from styletwins.store.store import Store
from styletwins.store.user_state import UserState, encode_profile
from styletwins.store.users import read_command, save_profiles

# The users of a larger batch are solved by their next read instead.
_SOLVED_PER_BATCH = 50
_UNSAVED_PROFILES = 20_000


class Shop:
    def __init__(self, store: Store, cache: Path | None = None) -> None:
        self.store = store
        self.mirror = Mirror(store, cache)
        self._stamp_command = stamp_command(store)
        self._stamp_read_at = float("-inf")
        self._unsaved: deque[tuple[bytes, bytes, bytes]] = deque(maxlen=_UNSAVED_PROFILES)

    def read(self, digests: Sequence[bytes]) -> tuple[View, list[UserState]]:
        """Read users, and learn whether the mirror is current, in one round trip."""
        store, view = self.store, self.mirror.view
        commands = [read_command(store, digest) for digest in digests]
        now = time.monotonic()
        if view and store.link.is_cluster and now - self._stamp_read_at < HEAD_CACHE_SECONDS:
            replies, stamp = store.run(commands), view.stamp
            view = self.mirror.view_at(stamp)
        else:
            *replies, stamp = store.run([*commands, self._stamp_command])
            view = self.mirror.view_at(stamp)
            self._stamp_read_at = now
        return view, [UserState(d, *reply) for d, reply in zip(digests, replies, strict=True)]

    def shopper(self, user_id: str | None) -> Shopper:
        if user_id is None:
            return Shopper(self.read(())[0])
        view, (state,) = self.read([digest_of(user_id)])
        return self.shopper_of(view, state)

    def shopper_of(self, view: View, state: UserState) -> Shopper:
        """The stored profile serves if it is of this generation. Else it is solved now."""
        state = follow_merges(self.store, state)
        if not state.document or not state.version:
            return Shopper(view)
        shopper = StoredShopper(view, state)
        if shopper.profile is None:
            shopper = self.solved(view, state)
            if encoded := encode_profile(shopper.view.model.token, shopper.profile):
                self._unsaved.append((state.digest, state.version, encoded))
        return shopper

    def whole_shopper(self, user_id: str) -> Shopper:
        """For their events alone, every one of which the shopper's view can name."""
        view, (state,) = self.read([digest_of(user_id)])
        return self._covered(view, follow_merges(self.store, state))

    def solved(self, view: View, state: UserState) -> StoredShopper:
        shopper = self._covered(view, state)
        shopper.profile = shopper.solve()
        return shopper

    def _covered(self, view: View, state: UserState) -> StoredShopper:
        # On a cluster, another process may just have added an item or a scale that they use.
        if self.store.link.is_cluster:
            events = unpack(state.packed)
            if not is_placed(events, view.n_items, view.scales).all():
                view = self.mirror.refresh(urgent=True)
        return StoredShopper(view, state)

    def record(self, events: Sequence[Event]) -> None:
        """Store the events, and with them each user's profile solved anew."""
        table = EventTable.of(events)
        view, states = self.read([digest_of(user_id) for user_id in table.user_ids])
        arrivals = Arrivals(self.mirror.items, table)
        if self.mirror.items.position.encode() != (view.stamp[0] or b""):
            view = self.mirror.refresh(urgent=True)

        def solve(packed: bytes, state: UserState) -> bytes:
            shopper = self.solved(view, state._replace(body=packed, tail=None, vector=None))
            return encode_profile(shopper.view.model.token, shopper.profile)

        solving = view.model.generation and len(states) <= _SOLVED_PER_BATCH
        record(self.store, arrivals, range(len(states)), states, solve if solving else None)

    def save_profiles(self) -> None:
        """Store what reads have solved. They leave it to this call, so as not to wait on a disk."""
        while count := min(len(self._unsaved), 500):
            save_profiles(self.store, [self._unsaved.popleft() for _ in range(count)])
