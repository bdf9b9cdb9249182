"""Everything that a training reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events
from styletwins.domain.history import settled_order
from styletwins.domain.records import Attributes, Item
from styletwins.domain.scales import Scale


@dataclass(frozen=True)
class Dataset:
    events: Events  # the users' histories, one after another
    starts: NDArray[np.int64]  # user u's history is events[starts[u] : starts[u + 1]]
    scales: Sequence[Scale]
    items: Sequence[Item]  # by item row; may be read lazily, so iterate rather than copy
    attributes: Sequence[Attributes]  # by user row

    @classmethod
    def of(
        cls,
        events: Events,
        owners: NDArray[np.int32],
        scales: Sequence[Scale],
        items: Sequence[Item],
        attributes: Sequence[Attributes],
    ) -> "Dataset":
        """Build a dataset from events in order of arrival; `owners` holds their user rows."""
        order = settled_order(events, owners)
        starts = np.searchsorted(owners[order], np.arange(len(attributes) + 1))
        return cls(events.take(order), starts, scales, items, attributes)

    @property
    def n_users(self) -> int:
        return len(self.starts) - 1

    @property
    def n_items(self) -> int:
        return len(self.items)

    def history(self, user_row: int) -> Events:
        return self.events[self.starts[user_row] : self.starts[user_row + 1]]

    def owners(self) -> NDArray[np.int32]:
        """Each event's user row."""
        return np.repeat(np.arange(self.n_users, dtype=np.int32), np.diff(self.starts))
