"""Similarity of items' numeric attributes, such as price and fabric shares."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.catalogue.facets import number_in
from styletwins.domain.records import Item

_LEAST_WEIGHT = 0.05
_SHARPNESS = 4  # half a spread apart is half as close
_FAR = 1e6  # stands for a missing value: close to nothing, with no NaN to step around


class Measure(NamedTuple):
    """One attribute of every row, on a scale where the catalogue's spread is 1."""

    positions: NDArray[np.float32]
    centre: float
    spread: float
    whole: float | None  # 1 or 100, where the values could be shares of it

    @classmethod
    def of(cls, column: NDArray[np.float64]) -> "Measure":
        # asinh is linear for shares and logarithmic for prices.
        scaled = np.arcsinh(column)
        present = ~np.isnan(column)
        if not present.any():
            return cls(np.full(len(column), _FAR, np.float32), 0.0, 1.0, None)
        centre, spread = float(scaled[present].mean()), max(float(scaled[present].std()), 1e-6)
        low, high = column[present].min(), column[present].max()
        whole = None if low < 0 or high > 100 else 1.0 if high <= 1 else 100.0
        positions = np.where(present, (scaled - centre) / spread, _FAR)
        return cls(positions.astype(np.float32), centre, spread, whole)


def closeness(item: Item, measure: Callable[[str], Measure], n_rows: int) -> NDArray[np.float32]:
    """Return, in [0, 1], how near each row's numbers are to the item's; zeros if it has none.

    A share weighs as much as it is large: 80% wool says more than 5% elastane.
    """
    total = np.zeros(n_rows, np.float32)
    total_weight = 0.0
    for name, entry in item.get("attributes", {}).items():
        number = None if isinstance(entry, list) else number_in(entry)
        if number is None:
            continue
        positions, centre, spread, whole = measure(name)
        weight = max(number / whole, _LEAST_WEIGHT) if whole else 1.0
        gaps = positions[:n_rows] - (math.asinh(number) - centre) / spread
        total[: len(gaps)] += weight / (1 + _SHARPNESS * gaps * gaps)
        total_weight += weight
    return total / total_weight if total_weight else total
