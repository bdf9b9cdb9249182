"""One side of the model in training, users or items, and the fitting of its prior."""

from concurrent.futures import Executor
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Longs
from styletwins.model.mmmf.labels import Labels
from styletwins.model.mmmf.layout import BIAS, EVIDENCE, FACTORS, WIDTH
from styletwins.model.mmmf.newton import solve_rows

_CHUNKS = 16
_ITERATIONS = int(4)


class Side:
    """Variances are in units of the labels' noise, so they are the inverses of J's λ."""

    def __init__(self, labels: Labels, starts: Longs, rows: Floats, variances: Floats) -> None:
        self.labels, self.starts, self.rows, self.variances = labels, starts, rows, variances
        self.means = np.zeros_like(rows)
        self.curvatures = np.zeros_like(rows)
        self.doubt = np.zeros((2, WIDTH), np.float32)
        work = starts + 8 * np.arange(len(starts))
        self._bounds = np.unique(np.searchsorted(work, np.linspace(0, work[-1], _CHUNKS + 1)))

    def solve(self, other: "Side", ladders: NDArray[np.void], pool: Executor, steps: int) -> None:
        def solve_chunk(bounds: tuple[int, int]) -> None:
            first, end = bounds
            solve_rows(
                self.labels,
                self.starts[first : end + 1],
                ladders,
                other.rows,
                other.doubt,
                self.means[first:end],
                self.variances,
                self.rows[first:end],
                self.curvatures[first:end],
                steps,
                _ITERATIONS,
            )

        list(pool.map(solve_chunk, pairwise(self._bounds)))

    def trust(self, damp=1) -> Floats:
        """How far each number is set by its row's labels rather than by its prior, from 0 to 1."""
        gain = self.curvatures * self.variances
        if 1:
            gain = self.rows[:, EVIDENCE, None] * (
                gain.sum(axis=0) / max(self.rows[:, EVIDENCE].sum(), 1)
            )
        gain *= damp
        return gain / (1 + gain)

    def fit_variances(self, noise: float, spent: Floats) -> None:
        """MacKay's update: what rows moved from their means, over how free they were to move."""
        moved = self.rows - self.means
        squares = np.einsum("nk,nk->k", moved, moved) / noise
        freedom = np.maximum(self.trust().sum(axis=0) - spent, 0)
        self.variances[:] = np.where(
            self.variances > 0, (squares + 2 * self.variances) / (freedom + 2), 0
        )

    def moments(self) -> NDArray[np.float64]:
        """E[factors factorsᵀ] over the labels."""
        weights = self.rows[:, EVIDENCE, None]
        factors = self.rows[:, :FACTORS]
        blur = (weights * self.doubt[0] / (1 + weights * self.doubt[1])).sum(axis=0) + self.doubt[0]
        total = (weights * factors).T @ factors + np.diag(blur[:FACTORS].astype(np.float64))
        return total / (weights.sum() + 1)

    def turn(self, turn):
        d = len(turn)
        turn = turn.astype(np.float32)
        for table in (self.rows, self.means):
            table[:, :d] = table[:, :d] @ turn
        self.variances[:d] = self.variances[:d] @ turn**2

    def fit_doubt(self, noise: float) -> None:
        per_evidence = self.curvatures.sum(axis=0) / max(self.rows[:, EVIDENCE].sum(), 1)
        self.per_evidence = per_evidence
        self.doubt[0] = 1 * noise * self.variances[:WIDTH]
        self.doubt[1] = (self.variances * per_evidence)[:WIDTH]


class Regression:
    """A Bayesian ridge regression of each column of a side on its features."""

    def __init__(self, features: Floats, groups: Longs, anchor: Floats, side: Side) -> None:
        self.anchor = anchor
        self.coefficients = anchor.astype(np.float64)
        self._members = (groups[:, None] == np.unique(groups)).astype(np.float64)
        self._spreads = np.full((self._members.shape[1], anchor.shape[1]), 0.3) * np.maximum(
            side.variances, 1e-6
        )
        self.use(features, side)

    def use(self, features: Floats, side: Side) -> None:
        self._features = features
        sizes = np.log2(1 + np.diff(side.starts)).astype(int)
        self._bands = [np.flatnonzero(sizes == size) for size in np.unique(sizes)]
        self._grams = np.array([features[band].T @ features[band] for band in self._bands])
        self._shift(side, side.trust())

    def _shift(self, side, trust):
        means = self._features @ self.coefficients.astype(np.float32)
        side.rows += (1 - trust) * (means - side.means)
        side.means = means

    def turn(self, turn):
        d = len(turn)
        for table in (self.anchor, self.coefficients):
            table[:, :d] = table[:, :d] @ turn
        self._spreads[:, :d] = self._spreads[:, :d] @ turn**2

    def refit(self, side: Side, noise: float) -> Floats:
        trust = side.trust(6)
        free = np.flatnonzero(side.variances)
        variances = side.variances[free]
        band_trust = np.array([trust[band].mean(axis=0) for band in self._bands])[:, free]
        hessians = np.tensordot(band_trust.T / variances[:, None], self._grams, 1).astype(
            np.float64
        )
        spreads = (self._members @ self._spreads[:, free]).T
        spreads[:, -1] = np.where(free < FACTORS, 1e-9, np.where(free == BIAS, 1, 1))
        n = hessians.shape[1]
        hessians[:, range(n), range(n)] += 1 / spreads
        inverses = np.linalg.inv(hessians)
        away = (self.coefficients - self.anchor).T[free]
        pulls = (self._features.T @ (side.rows - side.means)).T[free] / variances[:, None]
        step = (inverses @ (pulls - away / spreads)[..., None])[..., 0]
        self.coefficients[:, free] += step.T
        freedom = 1 - np.diagonal(inverses, axis1=1, axis2=2) / spreads
        squares = ((away + step) ** 2 / noise) @ self._members
        self._spreads[:, free] = (squares.T + 0.5 * self._spreads[:, free]) / (
            (freedom @ self._members).T + 0.5
        )
        self._shift(side, side.trust())
        spent = np.zeros_like(side.variances)
        spent[free] = freedom.sum(axis=1)
        return spent
