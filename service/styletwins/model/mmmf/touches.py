"""Who touched what, whatever they thought of it, as coordinates for users and items."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from styletwins.model.arrays import Floats, Longs
from styletwins.model.mmmf.labels import Labels, are_touches

Matrix: TypeAlias = sparse.sparray

_POWER_STEPS = 2
_DEGREE_FLOOR = 0.2  # of the typical degree; it keeps small cliques from taking the leading vectors
_MOST_NUMBERS = 64_000_000


def touch_matrix(labels: Labels, starts: Longs, n_items: int) -> Matrix:
    entries = are_touches(labels), labels["partner"].copy(), starts.astype(np.int32)
    return sparse.csr_array(entries, (len(starts) - 1, n_items))


def linking_share(counts: Any) -> Any:
    """A row's only touch links nothing to anything, and would leak the identity of its partner."""
    return np.maximum(counts - 1, 0) / np.maximum(counts, 1)


def touch_coordinates(
    touches: Matrix, rank: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Place users and items by the leading singular vectors of the degree-normalised matrix."""
    degrees = touches.sum(axis=1), touches.sum(axis=0)
    rank = min(rank, max(32, _MOST_NUMBERS // sum(touches.shape)))
    scales = [_degree_scales(degree) for degree in degrees]

    def weighted(side: int, vectors: Floats) -> Floats:
        vectors *= scales[side]
        vectors -= degrees[side] @ vectors / max(float(degrees[side].sum()), 1.0)
        return vectors

    items = weighted(1, rng.standard_normal((touches.shape[1], rank), np.float32))
    for _ in range(_POWER_STEPS + (rank > 32)):
        users = weighted(0, _orthonormal(scales[0] * (touches @ items)))
        items = weighted(1, _orthonormal(scales[1] * (touches.T @ users)))
    return users, items


def _degree_scales(degrees: Floats) -> Floats:
    floor = 1 + _DEGREE_FLOOR * float(degrees @ degrees / max(degrees.sum(), 1))
    return np.sqrt(linking_share(degrees) / (degrees + floor))[:, None]


def _orthonormal(columns: Floats) -> Floats:
    """An orthonormal basis of the columns, strongest direction first."""
    squares, directions = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = np.flatnonzero(squares > max(1e-5 * squares.max(initial=0), 1e-9))[::-1]
    return columns @ (directions[:, kept] / np.sqrt(squares[kept])).astype(np.float32)
