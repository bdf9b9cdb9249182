"""Joining the events of several chunks into one table."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import EVENT, Events, EventTable
from styletwins.domain.scales import Scale


class Gathering:
    def __init__(self) -> None:
        self.users: dict[str, int] = {}
        self.items: dict[str, int] = {}
        self.size = 0
        self._events: list[Events] = []
        self._owners: list[NDArray[np.int32]] = []

    def add(self, events: Events, owners: NDArray[np.integer]) -> None:
        self.size += len(events)
        self._events.append(events)
        self._owners.append(owners.astype(np.int32))

    def table(self, scales: Sequence[Scale]) -> EventTable:
        """Hand over the events; this gathering is then spent."""
        # As bytes, since numpy copies records field by field.
        events = np.concatenate([part.view(np.uint8) for part in self._events]).view(EVENT)
        owners = np.concatenate(self._owners)
        self._events, self._owners = [], []
        user_ids = _keep_used(self.users, owners)
        return EventTable(events, owners, user_ids, _keep_used(self.items, events["item"]), scales)


def _keep_used(ids: dict[str, int], rows: NDArray[np.int32]) -> list[str]:
    """Drop the ids that only rejected rows named, and renumber `rows` in place."""
    used = np.zeros(len(ids), bool)
    used[rows] = True
    if not used.all():
        rows[:] = (np.cumsum(used) - 1)[rows]
    return list(compress(ids, used.tolist()))
