"""Recent counts: how often each item was touched, at several half-lives.

Time is counted in touches, so an imported history behaves like a live one. Counts decay once a
tick, which is longer in a larger catalogue, so the work per touch does not grow with it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Rows, with_room
from styletwins.model.touches import Touches

N_HALF_LIVES = 5
FEATURES = (
    *(f"count_{place}" for place in range(N_HALF_LIVES)),
    "all_time",
    *(f"crowd_{place}" for place in range(N_HALF_LIVES)),
    "untouched",
    "age",
)
_COUNTS = [f"item.{name}" for name in FEATURES[: N_HALF_LIVES + 1]]
_FIRST_SEEN = "item.first_seen"  # in touches after the training, so below 0
_NEVER = np.float32(1e30)
_SMOOTHING = np.array([0.3, 0.3, 0.3, 0.5, 0.5, 1], np.float32)[:, None]
# A second scale for the same counts, so that a rush can weigh more than a stray touch.
_CROWD = np.array([3, 5, 8, 12, 20], np.float32)[:, None]


def count_touches(touches: Touches, n_items: int) -> dict[str, NDArray[Any]]:
    """Count touches in any order. Those at the same time share their recency evenly."""
    order = np.argsort(touches.at, kind="stable")[::-1]
    items, weights = touches.items[order], _counted(touches.pulls)[order]
    firsts = np.flatnonzero(np.diff(touches.at[order], prepend=np.iinfo(np.int64).max))
    del order
    sizes = np.diff(firsts, append=len(items))
    tick = max(25, n_items // 100)
    half_lives = np.geomspace(4 * tick, max(60_000, 200 * tick), N_HALF_LIVES)
    counts = []
    for rate in np.log(2) / half_lives:
        groups = np.searchsorted(firsts, 25 / rate)  # older ones have faded to nothing
        first, size = firsts[:groups], sizes[:groups]
        recency = np.repeat(np.exp(-rate * first) * -np.expm1(-rate * size) / (rate * size), size)
        newest = slice(len(recency))
        counts.append(np.bincount(items[newest], weights[newest] * recency, n_items))
    counts.append(np.bincount(items, weights, n_items))
    first_seen = np.full(n_items, _NEVER, np.float32)
    np.minimum.at(first_seen, items, np.repeat(-(firsts + sizes / 2).astype(np.float32), sizes))
    return {
        **{name: each.astype(np.float32) for name, each in zip(_COUNTS, counts, strict=True)},
        _FIRST_SEEN: first_seen,
        "counts.tick": np.array([tick]),
        "counts.half_lives": half_lives,
    }


class RecentCounts:
    def __init__(self, arrays: Mapping[str, NDArray[Any]], n_items: int) -> None:
        self._counts = np.column_stack([arrays[name][:n_items] for name in _COUNTS])
        self._first_seen = np.array(arrays[_FIRST_SEEN][:n_items])
        self._tick = int(arrays["counts.tick"][0])
        decays = 0.5 ** (self._tick / arrays["counts.half_lives"])
        self._decays = np.append(decays, 1).astype(np.float32)
        self._clock = 0

    @property
    def all_time(self) -> Floats:
        return self._counts[:, -1]

    def touched_in_training(self, rows: NDArray[np.integer]) -> NDArray[np.bool_]:
        return self._first_seen[rows] < 0

    def make_room(self, n_items: int) -> None:
        self._first_seen = with_room(self._first_seen, n_items, float(_NEVER))
        self._counts = with_room(self._counts, n_items)

    def add(self, rows: Rows, pulls: Floats) -> bool:
        """Count touches in order. Return whether a tick passed, which changes every item."""
        ticked, weights, done = False, _counted(pulls)[:, None], 0
        while done < len(rows):
            part = slice(done, done + self._tick - self._clock % self._tick)
            np.add.at(self._counts, rows[part], weights[part])
            np.minimum.at(self._first_seen, rows[part], self._last_tick())
            self._clock += len(rows[part])
            done = part.stop
            if self._clock % self._tick == 0:
                self._counts *= self._decays
                self._counts[self._counts < 1e-9] = 0  # subnormal numbers are slow
                ticked = True
        return ticked

    def features(self, rows: NDArray[np.integer] | slice) -> Floats:
        """A row for each of FEATURES and a column an item; all but one are 0 if it is untouched."""
        first_seen = self._first_seen[rows]
        features = np.empty((len(FEATURES), len(first_seen)), np.float32)
        counts = self._counts[rows].T
        np.log1p(counts / _SMOOTHING, out=features[: len(counts)])
        np.log1p(counts[:-1] / _CROWD, out=features[len(counts) : -2])
        features[-2] = first_seen == _NEVER
        np.log1p(
            np.maximum(self._last_tick() - first_seen, 0) / (40 * self._tick), out=features[-1]
        )
        return features

    def _last_tick(self) -> np.float32:
        return np.float32(self._clock - self._clock % self._tick)


def _counted(pulls: Floats) -> Floats:
    """A dislike or a dismissal does not make an item popular."""
    return (pulls > 0).astype(np.float32)
