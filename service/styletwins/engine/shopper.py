"""The person whom a request is about. Each part is worked out when first needed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from prometheus_client import Histogram

from styletwins.domain.events import NO_EVENTS, Event, Events, EventTable
from styletwins.domain.history import seen_rows, settle
from styletwins.domain.records import Attributes, User
from styletwins.domain.scales import Scale
from styletwins.engine.view import View
from styletwins.recommender.profiles import Profile
from styletwins.store.packing import records_of
from styletwins.store.user_state import UserState

_RESOLVE_SECONDS = Histogram(
    "styletwins_resolve_seconds",
    "Time to solve one user's profile",
    buckets=(0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.05),
)
_NO_ROWS = np.empty(0, np.int32)


class Shopper:
    """A stranger: nothing is known of them."""

    digest = b""
    history: Events = NO_EVENTS
    seen: NDArray[np.int32] = _NO_ROWS
    profile: Profile | None = None

    def __init__(self, view: View) -> None:
        self.view = view
        self.scales: Sequence[Scale] = view.scales

    @property
    def user(self) -> User | None:
        return None

    @property
    def attributes(self) -> Attributes:
        user = self.user
        return user.get("attributes", {}) if user else {}

    @property
    def source(self) -> str:
        return "personal" if self.profile is not None and self.view.model.generation else "popular"

    def solve(self) -> Profile | None:
        with _RESOLVE_SECONDS.time():
            return self.view.model.recommender.profile(self.history, self.scales, self.attributes)


class StoredShopper(Shopper):
    def __init__(self, view: View, state: UserState) -> None:
        super().__init__(view)
        self.state = state
        self.digest = state.digest
        self.profile = state.profile_for(view.model.token)

    @property
    def history(self) -> Events:  # type: ignore[override]
        return self.view.history(self.state.packed)

    @property
    def seen(self) -> NDArray[np.int32]:  # type: ignore[override]
        if self.view.catalogue.redirects() is None:
            return seen_rows(records_of(self.state.packed))
        return seen_rows(self.history)

    @property
    def user(self) -> User | None:
        return self.state.user


class Visitor(Shopper):
    """One whose events come with the request and are not stored. Unknown items are passed over."""

    def __init__(self, view: View, events: Sequence[Event], attributes: Attributes) -> None:
        super().__init__(view)
        table = EventTable.of([event for event in events if view.row_of(event.item) is not None])
        self.scales = [*dict.fromkeys([*view.scales, *table.scales])]
        self.history = settle(table.in_rows(view.rows_of(table.item_ids), self.scales))
        self.seen = seen_rows(self.history)
        self._attributes = attributes
        self.profile = self.solve()

    @property
    def attributes(self) -> Attributes:
        return self._attributes
