"""Measures of quality, and their intervals.

Every metric is the mean of observations that each belong to a user. One user's observations
are not independent, within a split or across seeds, so intervals treat a user as one cluster.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

LIST_LENGTH = 10
CALIBRATION_BINS = 10
Z_95 = 1.96

DISCOUNTS = 1 / np.log2(np.arange(2, LIST_LENGTH + 2))


class Estimate(NamedTuple):
    value: float
    margin: float | None  # half the width of the 95% interval
    n: int  # observations, over all seeds


class Tally:
    """Observations by metric. Those of a metric named `rmse...` are squared errors."""

    def __init__(self) -> None:
        self._users: dict[str, list[NDArray[np.int64]]] = defaultdict(list)
        self._values: dict[str, list[NDArray[np.float64]]] = defaultdict(list)

    def add(self, metric: str, users: ArrayLike, values: ArrayLike) -> None:
        if np.size(values):
            self._users[metric].append(np.asarray(users, np.int64))
            self._values[metric].append(np.asarray(values, np.float64))

    def add_overall(self, metric: str, value: float) -> None:
        """Note a figure of the whole split, which gets no interval."""
        self.add(metric, [0], [value])

    def estimates(self) -> dict[str, Estimate]:
        estimates = {}
        for metric, values in self._values.items():
            mean = clustered_mean(np.concatenate(self._users[metric]), np.concatenate(values))
            estimates[metric] = _root(mean) if metric.startswith("rmse") else mean
        return estimates


def clustered_mean(users: NDArray[np.int64], values: NDArray[np.float64]) -> Estimate:
    mean = float(values.mean())
    clusters = np.count_nonzero(np.bincount(users))
    if clusters < 2:
        return Estimate(mean, None, len(values))
    deviations = np.bincount(users, values - mean)
    error = math.sqrt(deviations @ deviations * clusters / (clusters - 1)) / len(values)
    return Estimate(mean, Z_95 * error, len(values))


def nmae_normaliser(levels: int) -> float:
    """The mean distance between two levels drawn uniformly: 1.6 for five levels."""
    return (levels**2 - 1) / (3 * levels)


def ndcg(listed: Sequence[int], liked: set[int]) -> float:
    gain = sum(DISCOUNTS[place] for place, row in enumerate(listed) if row in liked)
    return float(gain / DISCOUNTS[: len(liked)].sum())


def calibration_terms(
    chances: NDArray[np.floating], liked: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Terms whose mean is the expected calibration error over bins of equal width."""
    bins = np.minimum((chances * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    gaps = chances.astype(np.float64) - liked
    return gaps * np.sign(np.bincount(bins, gaps))[bins]


def correlation_terms(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """Terms whose mean is the correlation of centred `a` and `b`, and whose spread is its own.

    There are none where either side never varies.
    """
    if not (a.any() and b.any()):
        return np.empty(0)
    a, b = a / np.sqrt(np.mean(a * a)), b / np.sqrt(np.mean(b * b))
    return a * b - np.mean(a * b) * (a * a + b * b - 2) / 2


def _root(mean: Estimate) -> Estimate:
    root = math.sqrt(mean.value)
    return Estimate(root, mean.margin and mean.margin / (2 * root), mean.n)
