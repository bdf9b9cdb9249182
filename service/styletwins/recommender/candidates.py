"""The rows worth scoring in a catalogue too large to scan."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import NO_ROWS, Floats, Mask, Rows
from styletwins.model.index import Boosts, VectorIndex
from styletwins.recommender.layout import INDEX

_MOST_NOTED = 512
# The index leaves log P(liked) out, so it is asked for more rows than the list needs. The depth
# moves in large steps, so that a list and the next longer one come from the same candidates.
_DEPTHS = (250, 1500)


class Candidates:
    """The index, with the per-item terms as of the last tick and the rows changed since."""

    def __init__(self, index: VectorIndex) -> None:
        self._index = index
        self._bases: Sequence[Floats] = []
        self._boosts: dict[int | None, Boosts] = {}
        self._noted = NO_ROWS

    @classmethod
    def stored(cls, arrays: Mapping[str, NDArray[Any]]) -> "Candidates | None":
        index = VectorIndex.stored(arrays, INDEX)
        return None if index is None else cls(index)

    def rearrange(self, bases: Sequence[Floats]) -> None:
        """Every item's terms have changed. The stages in use are arranged now, for the readers."""
        self._bases = bases
        self._boosts = {
            stage: boosts if stage is None else self._index.boosts(bases[stage])
            for stage, boosts in list(self._boosts.items())
        }
        self._noted = NO_ROWS

    def note(self, rows: Rows, trending: Floats) -> None:
        """These rows' terms have changed; the highest are candidates until the next tick."""
        noted = np.union1d(self._noted, rows[rows < self._index.plan[0]])
        if len(noted) > _MOST_NOTED:
            noted = noted[np.argpartition(trending[noted], -_MOST_NOTED)[-_MOST_NOTED:]]
        self._noted = noted

    def rows(
        self, query: Floats, stage: int | None, allowed: Mask, k: int, also: Rows = NO_ROWS
    ) -> Rows:
        """Rising allowed rows, at least min(k, allowed) of them. No `stage` means no terms."""
        arranged = self._boosts
        if stage not in arranged:
            base = self._bases[stage or 0]
            arranged[stage] = self._index.boosts(np.zeros_like(base) if stage is None else base)
        boosts = arranged[stage]
        depth = next((depth for depth in _DEPTHS if 5 * k <= 4 * depth), 2 * k)
        known = min(len(boosts.by_row), len(allowed))
        found = self._index.rows(query, allowed, depth, boosts)
        named = np.concatenate([self._noted, also])
        named = named[named < known]
        added = known + np.flatnonzero(allowed[known:])
        rows = np.sort(np.concatenate([found, named[allowed[named]], added], dtype=np.int32))
        return rows[np.diff(rows, prepend=-1) > 0]  # several times quicker than np.unique
