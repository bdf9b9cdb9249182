"""One side of the model in training, users or items: its rows, and their prior variances."""

from concurrent.futures import Executor
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Longs
from styletwins.model.mmmf.labels import Labels
from styletwins.model.mmmf.layout import EVIDENCE, FACTORS, WIDTH
from styletwins.model.mmmf.newton import solve_rows

_CHUNKS = 16
_ROW_COST = 8  # in labels
_ITERATIONS = 4
_START_WEIGHT = 2  # a variance's last value counts as this many rows
_LEAST_GAIN = 2e-3  # keeps every factor alive, so that each label still moves its user
_LEAST_OFFSET_VARIANCE = 0.01


class Side:
    """Variances are in units of the labels' noise, which makes them the inverses of J's λ."""

    def __init__(self, labels: Labels, starts: Longs, variances: Floats) -> None:
        self.labels, self.starts, self.variances = labels, starts, variances
        self.rows = np.zeros((len(starts) - 1, len(variances)), np.float32)
        self.means = np.zeros((len(self.rows), WIDTH), np.float32)
        self.doubt = np.zeros((2, WIDTH), np.float32)  # as `solve_rows` reads it
        self._curvature = np.zeros_like(variances)  # per unit of evidence
        self._highest_floor = 10 * variances[:FACTORS]

    def solve(
        self,
        other: "Side",
        ladders: NDArray[np.void],
        pool: Executor,
        steps: int = 1,
        variances: Floats | None = None,
    ) -> None:
        """Improve every row, under the side's variances or under one set for each row."""

        def solve_chunk(bounds: tuple[int, int]) -> Floats:
            first, end = bounds
            return solve_rows(
                self.labels,
                self.starts[first : end + 1],
                ladders,
                other.rows,
                other.doubt,
                self.means[first:end],
                self.variances[None] if variances is None else variances[first:end],
                self.rows[first:end],
                steps,
                _ITERATIONS,
            )[1]

        work = self.starts + _ROW_COST * np.arange(len(self.starts))
        bounds = np.unique(np.searchsorted(work, np.linspace(0, work[-1], _CHUNKS + 1)))
        curvatures = np.sum(list(pool.map(solve_chunk, pairwise(bounds))), axis=0)
        self._curvature = curvatures / max(self.rows[:, EVIDENCE].sum(), 1)

    def gains(self) -> Floats:
        """For each column, what one unit of evidence tells, relative to the prior."""
        return self.variances * self._curvature

    def move_means(self, means: Floats) -> None:
        """Rows follow their prior means as far as their labels let them."""
        held_back = 1 + self.rows[:, EVIDENCE, None] * self.gains()[:WIDTH]
        self.rows[:, :WIDTH] += (means - self.means) / held_back
        self.means = means

    def fit_variances(self, noise: float, spent: Floats | int, sample: NDArray[np.intp]) -> None:
        """MacKay's update: how far the rows of a sample moved, over how free they were to move.

        `spent` is the freedom that the regression of the means used up. Offsets share a variance.
        """
        moved = self.rows[sample]
        gains = moved[:, EVIDENCE, None] * self.gains()
        moved[:, :WIDTH] -= self.means[sample]
        squares = np.einsum("nk,nk->k", moved, moved) / noise + _START_WEIGHT * self.variances
        freedom = (gains / (1 + gains)).sum(axis=0)
        freedom[:WIDTH] = np.maximum(freedom[:WIDTH] - spent, 0)
        freedom += _START_WEIGHT
        fitted = squares / freedom
        if len(fitted) > WIDTH:
            pooled = squares[WIDTH:].sum() / freedom[WIDTH:].sum()
            fitted[WIDTH:] = max(pooled, _LEAST_OFFSET_VARIANCE)
        curvature = self._curvature[:FACTORS]
        floor = np.minimum(_LEAST_GAIN / np.maximum(curvature, 1e-9), self._highest_floor)
        fitted[:FACTORS] = np.maximum(fitted[:FACTORS], floor * (curvature > 0))
        self.variances = np.where(self.variances > 0, fitted, 0).astype(np.float32)

    def fit_doubt(self, noise: float) -> None:
        self.doubt = np.array([noise * self.variances[:WIDTH], self.gains()[:WIDTH]], np.float32)

    def spread(self) -> tuple[Floats, Floats]:
        """The factors' mean and a square root of their covariance; busy rows weigh more."""
        weights = self.rows[:, EVIDENCE] + 1
        weights /= weights.sum()
        mean = weights @ self.rows[:, :FACTORS]
        away = self.rows[:, :FACTORS] - mean
        variances, directions = np.linalg.eigh((away.T * weights) @ away)
        return mean, directions * np.sqrt(np.maximum(variances, 0))
