"""The rank score of one user's query, for given rows or for the head of the catalogue."""

import numpy as np
from numba import float32, int64, njit

from styletwins.model.arrays import Floats, Mask, Rows
from styletwins.model.signatures import FLOATS, MASK, ROWS, TABLE, VECTORISED
from styletwins.recommender.selection import (
    Ranked,
    allowed_rows,
    empty_heap,
    replace_worst,
    sort_heap,
)

# vectors, query, base; then tastes, weights and offset of logit P(liked), and its log's weight;
# then the rising rows that have a bonus, and its size.
_QUERY = (TABLE, FLOATS, FLOATS, TABLE, FLOATS, float32, float32, ROWS, FLOATS)


@njit(cache=True, nogil=True, fastmath=VECTORISED, inline="always")
def _dot(table: Floats, row: int, vector: Floats) -> np.float32:
    total = np.float32(0)
    for d in range(len(vector)):
        total += table[row, d] * vector[d]
    return total


@njit(cache=True, nogil=True, inline="always")
def _log_sigmoid(logit: np.float32) -> np.float32:
    return min(logit, np.float32(0)) - np.log(np.float32(1) + np.exp(-abs(logit)))


@njit((*_QUERY, ROWS), cache=True, nogil=True, fastmath=VECTORISED)
def score_rows(
    vectors: Floats,
    query: Floats,
    base: Floats,
    tastes: Floats,
    liking: Floats,
    offset: np.float32,
    weight: np.float32,
    near: Rows,
    bonuses: Floats,
    rows: Rows,
) -> Floats:
    """A row beyond `base` scores 0."""
    scores = np.zeros(len(rows), np.float32)
    for place, row in enumerate(rows):
        if 0 <= row < len(base):
            liked = weight * _log_sigmoid(_dot(tastes, row, liking) + offset)
            bonus = np.float32(0)
            for entry in range(len(near)):
                bonus += bonuses[entry] * np.float32(near[entry] == row)
            scores[place] = np.float64(base[row]) + _dot(vectors, row, query) + liked + bonus
    return scores


@njit((*_QUERY, MASK, ROWS, int64), cache=True, nogil=True, fastmath=VECTORISED)
def top_rows(
    vectors: Floats,
    query: Floats,
    base: Floats,
    tastes: Floats,
    liking: Floats,
    offset: np.float32,
    weight: np.float32,
    near: Rows,
    bonuses: Floats,
    eligible: Mask,
    exclude: Rows,
    k: int,
) -> Ranked:
    """The best `k` by `score_rows`. Since log P(liked) ≤ 0, few rows need it worked out."""
    allowed = allowed_rows(eligible, exclude, len(base))
    rows, best = empty_heap(allowed, k)
    if len(rows):
        for entry, row in enumerate(near):
            if row < len(allowed) and allowed[row]:
                allowed[row] = False
                liked = weight * _log_sigmoid(_dot(tastes, row, liking) + offset)
                score = np.float64(base[row]) + _dot(vectors, row, query) + liked + bonuses[entry]
                if np.float32(score) > best[0]:
                    replace_worst(rows, best, len(rows), row, np.float32(score))
        worst = best[0]
        for row in range(len(allowed)):
            if allowed[row]:
                bound = np.float64(base[row]) + _dot(vectors, row, query)
                if bound > worst:
                    liked = weight * _log_sigmoid(_dot(tastes, row, liking) + offset)
                    if np.float32(bound + liked) > worst:
                        replace_worst(rows, best, len(rows), row, np.float32(bound + liked))
                        worst = best[0]
    return sort_heap(rows, best)


@njit((TABLE, TABLE, float32[:, ::1]), cache=True, nogil=True)
def weigh_terms(weights: Floats, terms: Floats, sums: Floats) -> None:
    """Write `weights @ terms` to the first rows of `sums`.

    Unlike BLAS, it rounds a column the same way wherever it stands, so equal items tie.
    """
    for stage in range(len(weights)):
        total = sums[stage]
        total[:] = 0
        for term in range(len(terms)):
            weight, values = weights[stage, term], terms[term]
            for item in range(len(total)):
                total[item] += weight * values[item]
