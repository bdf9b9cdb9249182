"""The features that prior means are regressed on: touches, a description and a count.

All three are linear in things that serving has at hand, so a fitted regression folds into the
three small tables of a `Prior`.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from styletwins.model.arrays import Floats
from styletwins.model.mmmf.prior import COUNT_KNOTS, Prior, count_shares, touch_scales

Matrix: TypeAlias = sparse.csr_array

_POWER_STEPS = int(1)
_DEGREE_FLOOR = float(10)
_GROUP_ENDS = (8, 24, 48)  # the leading touch features may earn larger coefficients than the rest


def touch_coordinates(touches: Matrix, rank: int, rng: np.random.Generator) -> list[Floats]:
    """Place users and items by the leading singular vectors of the degree-normalised matrix."""
    degrees = [touches.sum(axis=1), touches.sum(axis=0)]
    left, right = ((degree[:, None] + np.float32(_DEGREE_FLOOR)) ** -0.5 for degree in degrees)
    items = rng.standard_normal((touches.shape[1], rank), np.float32)
    for _ in range(_POWER_STEPS + 1):
        users = _orthonormal(left * (touches @ _centred(right * items, degrees[1])))
        items = _orthonormal(right * (touches.T @ _centred(left * users, degrees[0])))
    users = _orthonormal(left * (touches @ _centred(right * items, degrees[1])))
    return [_centred(left * users, degrees[0]), _centred(right * items, degrees[1])]


def _centred(rows: Floats, weights: Floats) -> Floats:
    return rows - weights @ rows / max(float(weights.sum()), 1.0)


def _orthonormal(columns: Floats) -> Floats:
    """An orthonormal basis of the columns, strongest direction first."""
    squares, directions = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = np.flatnonzero(squares > max(1e-5 * squares.max(initial=0), 1e-9))[::-1]
    return columns @ (directions[:, kept] / np.sqrt(squares[kept])).astype(np.float32)


class Basis:
    """The features of one side's rows, given the coordinates of the other side's."""

    def __init__(self, touches: Matrix, coordinates: Floats, described: Floats) -> None:
        """A row with few touches makes up for them with what its description predicts."""
        is_described = described.any(axis=1, keepdims=True)
        self._centre = described.sum(axis=0) / np.float32(max(is_described.sum(), 1))
        self._described = described - is_described * self._centre
        counts = touches.sum(axis=1)
        per_touch, missing = touch_scales(counts[:, None])
        observed = per_touch * (touches @ coordinates)
        typical = np.sqrt(counts @ np.einsum("nd,nd->n", observed, observed) / max(counts.sum(), 1))
        self._coordinates = coordinates / np.float32(typical or 1)
        inputs = (1 - missing) * self._described
        ridge = inputs.T @ inputs + np.eye(inputs.shape[1], dtype=np.float32)
        self._guess = np.linalg.solve(ridge, inputs.T @ observed) / np.float32(typical or 1)
        # A count that training never saw gets the prior of the average row.
        mass = count_shares(counts[counts > 0]).sum(axis=0)
        centring = np.outer(mass / (mass + 5), mass / max(mass.sum(), 1))
        self._by_count = np.column_stack([np.eye(len(mass)) - centring, np.ones(len(mass))])
        self.rank = coordinates.shape[1]
        ends = [min(end, self.rank) for end in _GROUP_ENDS]
        ends += list(np.cumsum([self.rank, described.shape[1], len(COUNT_KNOTS), 1]))
        self.groups = np.searchsorted(ends, np.arange(ends[-1]), side="right")

    def features(self, touches: Matrix) -> Floats:
        """One row for each of the side's rows; the last column is 1."""
        counts = touches.sum(axis=1)
        per_touch, missing = touch_scales(counts[:, None])
        touched = per_touch * (touches @ self._coordinates)
        touched += missing * (self._described @ self._guess)
        by_count = count_shares(counts) @ self._by_count.astype(np.float32)
        return np.hstack([touched, self._described, by_count], dtype=np.float32)

    def fold(self, coefficients: NDArray[np.floating]) -> tuple[Floats, Prior]:
        """Return what a touch of each partner adds, and the rest of the regression."""
        touched, described, by_count = np.split(
            coefficients.astype(np.float32), [self.rank, self.rank + len(self._centre)]
        )
        prior = Prior(
            self._centre,
            np.stack([described, self._guess @ touched]),
            (self._by_count @ by_count).astype(np.float32),
        )
        return self._coordinates @ touched, prior
