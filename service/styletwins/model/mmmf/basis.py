"""The features that prior means are regressed on: touches, a description and a count.

All three are linear in what serving has at hand, so a fitted regression folds into a `Prior` and
a table of what a touch of each partner adds.
"""

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats
from styletwins.model.mmmf.layout import FACTORS
from styletwins.model.mmmf.prior import (
    COUNTS,
    GUESSED_TOUCHES,
    Prior,
    centred,
    count_steps,
    per_touch,
)
from styletwins.model.mmmf.touches import Matrix, linking_share

_SAMPLE = 40_000
_GROUP_ENDS = (8, 24, 48)  # the leading touch features may earn larger coefficients than the rest
_GAINS = linking_share(COUNTS).astype(np.float32)[:, None]


class Basis:
    """The features of a `sample` of one side's rows, which favours those with many touches."""

    def __init__(
        self, touches: Matrix, coordinates: Floats, described: Floats, rng: np.random.Generator
    ) -> None:
        """`coordinates` are the other side's, and are rescaled in place."""
        counts = touches.sum(axis=1)
        priorities = counts / (1 - rng.random(len(counts)))
        self.sample = np.sort(np.argsort(-priorities)[:_SAMPLE])
        self._centre = described.sum(axis=0) / np.float32(max(described.any(axis=1).sum(), 1))
        self._described = centred(described[self.sample], self._centre)
        self._coordinates = coordinates
        self.rank = coordinates.shape[1]

        counts, observed = self._observe(touches)
        leading = np.square(observed[:, :FACTORS]).sum(axis=1)
        length = np.sqrt(counts @ leading / max(counts.sum(), 1)) or np.float32(1)
        coordinates /= length
        # What the average touch of a row would add, going by its description.
        inputs = (linking_share(counts) * counts * per_touch(counts))[:, None] * self._described
        ridge = inputs.T @ inputs + GUESSED_TOUCHES * np.eye(len(self._centre), dtype=np.float32)
        self._guess = GUESSED_TOUCHES * np.linalg.solve(ridge, inputs.T @ observed / length)

        octaves = np.log2(np.maximum(COUNTS, 1))
        hats = np.maximum(1 - np.abs(octaves[:, None] - np.arange(octaves[-1])), 0)
        self._by_count = np.column_stack([hats, np.ones(len(hats))]).astype(np.float32)
        ends = [min(end, self.rank) for end in _GROUP_ENDS]
        ends += list(np.cumsum([self.rank, len(self._centre), hats.shape[1], 1]))
        self.groups = np.searchsorted(ends, np.arange(ends[-1]), side="right")

    def features(self, touches: Matrix) -> Floats:
        """One row for each row of the sample. The last column is 1."""
        counts, touched = self._observe(touches)
        touched += per_touch(counts)[:, None] * (self._described @ self._guess)
        return np.hstack([touched, self._described, self._by_count[count_steps(counts)]])

    def fold(self, coefficients: NDArray[np.floating]) -> tuple[Floats, Prior]:
        """Return what a touch of each partner adds, and the rest of the regression."""
        ends = [self.rank, self.rank + len(self._centre)]
        touched, described, by_count = np.split(coefficients.astype(np.float32), ends)
        described = np.stack([described, self._guess @ touched])
        gains = np.repeat(_GAINS, coefficients.shape[1], axis=1)
        prior = Prior(self._centre, described, self._by_count @ by_count, gains)
        return self._coordinates @ touched, prior

    def _observe(self, touches: Matrix) -> tuple[Floats, Floats]:
        if len(self.sample) < touches.shape[0]:
            touches = touches[self.sample]
        counts = touches.sum(axis=1)
        scales = _GAINS[count_steps(counts)] * per_touch(counts)[:, None]
        return counts, scales * (touches @ self._coordinates)
