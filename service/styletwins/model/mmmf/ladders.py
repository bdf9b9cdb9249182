"""A ladder: the thresholds of one scale, before a user's own offsets are added."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.scales import DEFAULT_SCALE, MAX_LEVELS, Scale
from styletwins.model.mmmf.labels import SIGNAL, Labels

# Threshold r of `size` is cuts[r] plus the user's offset number knots[r]. `weight` multiplies the
# loss, so that a rating tells about as much on a fine scale as on a coarse one.
LADDER = np.dtype(
    [
        ("size", "i4"),
        ("weight", "f4"),
        ("cuts", "f4", MAX_LEVELS - 1),
        ("knots", "i4", MAX_LEVELS - 1),
    ],
    align=True,
)

_SCORES = NormalDist(0, 0.85)  # their spread, against the hinge's margin of 1
_CURVED = 0.7  # how often a score within the margin of a threshold is on its right side
_BORROWED_RATINGS = 20
_NEARLY_ALL = 0.99


class Ladders:
    """Built from how often each level of each scale was given in training.

    The most used scale is the main one. A user has an offset for each of its thresholds; any other
    scale takes the nearest offsets, and borrows the main scale's shares while it has few ratings.
    """

    def __init__(self, counts: Mapping[Scale, Sequence[float]]) -> None:
        self._counts = counts
        self.main = max(counts, key=lambda scale: sum(counts[scale]), default=DEFAULT_SCALE)
        self.n_offsets = self.main.levels - 1
        commonest = sum(max(given[scale.liked_level :]) for scale, given in counts.items())
        total = sum(map(sum, counts.values()))
        self._only_likes = commonest > max(_NEARLY_ALL * total, _BORROWED_RATINGS)
        self._table: tuple[tuple[Scale, ...], NDArray[np.void]] = ((), self._build(()))

    def table(self, scales: Sequence[Scale]) -> NDArray[np.void]:
        """The ladders by a label's `ladder`; the latest table is kept."""
        known = self._table
        if known[0] != tuple(scales):
            known = self._table = (tuple(scales), self._build(scales))
        return known[1]

    def adapt(self, labels: Labels, scales: Sequence[Scale]) -> None:
        """Where all give one liked level, biases alone would fit it; so ratings become signals."""
        if self._only_likes:
            liked_levels = np.array([1, *(scale.liked_level for scale in scales)])
            labels["level"] = labels["level"] >= liked_levels[labels["ladder"]]
            labels["ladder"] = SIGNAL

    def cuts(self, scale: Scale) -> NDArray[np.float64]:
        """The normal quantiles of the scale's smoothed cumulative shares."""
        main = self._level_counts(self.main) + 5 / self.main.levels
        main_shares = np.concatenate([[0], np.cumsum(main) / main.sum()])
        borrowed = np.interp(_places(scale), [0, *_places(self.main), 1], main_shares)
        own = self._level_counts(scale)
        shares = (np.cumsum(own)[:-1] + _BORROWED_RATINGS * borrowed) / (
            own.sum() + _BORROWED_RATINGS
        )
        return np.array([_SCORES.inv_cdf(share) for share in shares])

    def knots(self, scale: Scale) -> NDArray[np.intp]:
        return np.abs(_places(scale)[:, None] - _places(self.main)).argmin(axis=1)

    def _level_counts(self, scale: Scale) -> NDArray[np.float64]:
        return np.array(self._counts.get(scale, [0] * scale.levels), np.float64)

    def _build(self, scales: Sequence[Scale]) -> NDArray[np.void]:
        table = np.zeros(1 + len(scales), LADDER)
        table["size"][SIGNAL] = table["weight"][SIGNAL] = 1
        for row, scale in enumerate(scales, 1):
            cuts = self.cuts(scale)
            table["size"][row] = len(cuts)
            table["cuts"][row, : len(cuts)] = cuts
            table["knots"][row, : len(cuts)] = self.knots(scale)
            curvature = _CURVED * sum(_SCORES.cdf(cut + 1) - _SCORES.cdf(cut - 1) for cut in cuts)
            table["weight"][row] = 1 / max(curvature, 0.1)
        return table


def _places(scale: Scale) -> NDArray[np.float64]:
    """Where the thresholds lie between the scale's ends, from 0 to 1."""
    return (np.arange(scale.levels - 1) + 0.5) / (scale.levels - 1)
