"""What one request works with: a catalogue and a model that belong together."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from styletwins.catalogue.catalogue import Catalogue
from styletwins.domain.events import Events
from styletwins.domain.filters import Filter
from styletwins.domain.scales import Scale
from styletwins.engine.histories import history_of
from styletwins.engine.served_model import ServedModel

ANY_ITEM = Filter()


@dataclass(frozen=True, slots=True)
class View:
    stamp: list[bytes | None]
    catalogue: Catalogue
    scales: list[Scale]
    model: ServedModel
    # The catalogue may grow while a request runs. These are the rows that the model has, too.
    n_items: int

    def row_of(self, name: str) -> int | None:
        row = self.catalogue.row_of(name)
        return row if row is not None and row < self.n_items else None

    def places_of(self, names: Collection[str]) -> NDArray[np.int32]:
        """A row for each name; -1 for one that is unknown."""
        rows = self.catalogue.rows_of(names)
        rows[rows >= self.n_items] = -1
        return rows

    def rows_of(self, names: Collection[str]) -> NDArray[np.int32]:
        """The rows of the names that are known."""
        rows = self.places_of(names)
        return rows[rows >= 0]

    def eligible(self, wanted: Filter = ANY_ITEM) -> NDArray[np.bool_]:
        return self.catalogue.eligible(wanted)[: self.n_items]

    def history(self, packed: bytes) -> Events:
        return history_of(packed, self.catalogue, self.scales)
