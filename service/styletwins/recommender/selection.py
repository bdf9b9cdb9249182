"""The one top-k: it masks before it cuts, and breaks ties by row."""

from typing import TypeAlias

import numpy as np
from numba import float32, int32, int64, njit
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Mask, Rows
from styletwins.model.signatures import FLOATS, MASK, ROWS

Ranked: TypeAlias = tuple[Rows, Floats]


def select(
    scores: NDArray[np.floating], eligible: Mask, exclude: NDArray[np.integer], k: int
) -> Ranked:
    """Return the rows and scores of the best `k` that are eligible and not excluded."""
    return best_allowed(
        np.ascontiguousarray(scores, np.float32),
        np.ascontiguousarray(eligible),
        np.ascontiguousarray(exclude, np.int32),
        k,
    )


@njit((MASK, ROWS, int64), cache=True, nogil=True)
def allowed_rows(eligible: Mask, exclude: Rows, n_rows: int) -> Mask:
    allowed = eligible[:n_rows].copy()
    for row in exclude:
        if 0 <= row < len(allowed):
            allowed[row] = False
    return allowed


@njit((int32[::1], float32[::1], int64, int64, float32), cache=True, nogil=True)
def replace_worst(rows: Rows, scores: Floats, size: int, row: int, score: float) -> None:
    """Drop the root of a heap that has its worst entry first, and take in another."""
    place = 0
    while 2 * place + 1 < size:
        child, other = 2 * place + 1, 2 * place + 2
        if other < size and (scores[other], rows[child]) < (scores[child], rows[other]):
            child = other
        if (score, rows[child]) < (scores[child], row):
            break
        rows[place], scores[place] = rows[child], scores[child]
        place = child
    rows[place], scores[place] = row, score


@njit(cache=True, nogil=True, inline="always")
def empty_heap(allowed: Mask, k: int) -> Ranked:
    """A heap as long as the list will be, of entries that any score displaces."""
    available = 0
    for row in range(len(allowed)):
        available += allowed[row]
    size = max(min(k, available), 0)
    return np.full(size, len(allowed), np.int32), np.full(size, -np.inf, np.float32)


@njit(cache=True, nogil=True, inline="always")
def sort_heap(rows: Rows, scores: Floats) -> Ranked:
    for last in range(len(rows) - 1, 0, -1):
        worst_row, worst_score = rows[0], scores[0]
        replace_worst(rows, scores, last, rows[last], scores[last])
        rows[last], scores[last] = worst_row, worst_score
    return rows, scores


@njit((FLOATS, MASK, ROWS, int64), cache=True, nogil=True)
def best_allowed(scores: Floats, eligible: Mask, exclude: Rows, k: int) -> Ranked:
    allowed = allowed_rows(eligible, exclude, len(scores))
    rows, best = empty_heap(allowed, k)
    if len(rows):
        for row in range(len(allowed)):
            # A place still empty takes any row, even one whose score is -inf or NaN.
            if (scores[row] > best[0] or rows[0] == len(allowed)) and allowed[row]:
                score = scores[row] if scores[row] > -np.inf else np.float32(-np.inf)
                replace_worst(rows, best, len(rows), row, score)
    return sort_heap(rows, best)
