"""A row's prior mean, from what it touched, how much, and its description."""

from math import log2
from typing import Any, NamedTuple

import numpy as np

from styletwins.model.arrays import Floats

COUNT_KNOTS = np.arange(13, dtype=np.float32)  # log2 of a count of touches
_HALF_TRUST = float(10)  # touches
_POW = float(1)


def touch_scales(count: Any) -> tuple[Any, Any]:
    """The weight of each of `count` touches, and the weight left for a guess in their place."""
    return (count + _HALF_TRUST) ** -_POW, _HALF_TRUST / (count + _HALF_TRUST)


def count_shares(counts: Floats) -> Floats:
    """Share each count between its two nearest knots."""
    places = np.log2(np.clip(counts, 1, 2 ** COUNT_KNOTS[-1]))
    return np.maximum(1 - np.abs(places[:, None] - COUNT_KNOTS), 0)


class Prior(NamedTuple):
    centre: Floats  # of the descriptions' features
    described: Floats  # [2, feature, column]: their own effect, and that of the touches they imply
    by_count: Floats  # [knot, column]

    def means(self, features: Floats | None, count: float = 0, touched: Any = 0) -> Floats:
        """The prior mean of one row or many, given the sum of what its touches add."""
        per_touch, missing = touch_scales(count)
        below, share = divmod(min(log2(max(count, 1)), len(COUNT_KNOTS) - 1.001), 1)
        means = (1 - share) * self.by_count[int(below)] + share * self.by_count[int(below) + 1]
        means += per_touch * touched
        if features is None:
            return means
        own, implied = (features - features.any(-1, keepdims=True) * self.centre) @ self.described
        return means + own + missing * implied
