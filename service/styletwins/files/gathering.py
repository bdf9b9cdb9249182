"""Joining the events of several chunks into one table."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from styletwins.domain.events import EVENT, Events, EventTable
from styletwins.domain.scales import Scale
from styletwins.files.distinct import Parsed, parse_distinct


class Numbering:
    """Gives ids their rows in order of appearance, reading each distinct cell once."""

    def __init__(self, field: str, read_id: Callable[[str | None], str]) -> None:
        self._field, self._read_id = field, read_id
        self._rows: dict[str, int] = {}
        # polars keeps a cell's code for as long as a series of this type exists.
        self._coder = pl.Series([""], dtype=pl.Categorical(pl.Categories.random()))
        self._row_by_code = np.empty(0, np.int32)

    def rows_of(self, cells: pl.Series) -> Parsed:
        coded = cells.cast(self._coder.dtype).to_physical().fill_null(0)
        codes = coded.to_numpy()
        unseen = max(int(codes.max()) + 1 - len(self._row_by_code), 0)
        known = self._row_by_code = np.append(self._row_by_code, np.full(unseen, -1, np.int32))
        firsts = coded.arg_unique().to_numpy()
        firsts = firsts[known[codes[firsts]] < 0]
        known[codes[firsts]], causes = parse_distinct(
            cells[firsts].to_frame(), self._row_of, blank=-1, field=self._field
        )
        if causes is not None:
            causes = coded.replace_strict(coded[firsts], causes, default=None)
        return Parsed(known.take(codes), causes)

    def keep_used(self, rows: NDArray[np.int32]) -> list[str]:
        """Return the ids without those that only rejected rows named; renumber `rows` to match."""
        used = np.zeros(len(self._rows), bool)
        used[rows] = True
        if not used.all():
            rows[:] = (np.cumsum(used) - 1)[rows]
        return list(compress(self._rows, used.tolist()))

    def _row_of(self, cell: str | None) -> int:
        return self._rows.setdefault(self._read_id(cell), len(self._rows))


class Gathering:
    def __init__(self, users: Numbering, items: Numbering) -> None:
        self.users, self.items = users, items
        self.size = 0
        self._events: list[Events] = []
        self._owners: list[NDArray[np.int32]] = []

    def add(self, events: Events, owners: NDArray[np.int32]) -> None:
        self.size += len(events)
        self._events.append(events)
        self._owners.append(owners)

    def table(self, scales: Sequence[Scale]) -> EventTable:
        """Hand over the events; this gathering is then spent."""
        # As bytes, since numpy copies records field by field.
        events = np.concatenate([part.view(np.uint8) for part in self._events]).view(EVENT)
        owners = np.concatenate(self._owners)
        self._events, self._owners = [], []
        user_ids, item_ids = self.users.keep_used(owners), self.items.keep_used(events["item"])
        return EventTable(events, owners, user_ids, item_ids, scales)
