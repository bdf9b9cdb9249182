"""The inner loops of a VectorIndex."""

import heapq

import numpy as np
from numba import int64, njit, types
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Longs, Mask, Rows
from styletwins.model.signatures import FLOATS, LONGS, MASK, ROWS, TABLE, VECTORISED

TILE = 64
GROUP = 8  # dimensions summed in registers; the codes' width is a multiple of it
_CODES = types.Array(types.int8, 2, "C", readonly=True)


@njit(cache=True, nogil=True, inline="always")
def _is_allowed(row: int, allowed: Mask) -> bool:
    # Unsigned, so that the -1 of padding is out of range too.
    return allowed[np.uint64(row)] if np.uint64(row) < np.uint64(len(allowed)) else False


@njit(cache=True, nogil=True, inline="always")
def _tile_dots(codes: NDArray[np.int8], tile: int, query: Floats, dots: Floats) -> None:
    for lane in range(TILE):
        dots[lane] = 0
    for group in range(len(query) // GROUP):
        for lane in range(TILE):
            total = dots[lane]
            for member in range(GROUP):
                axis = np.uint64(group * GROUP + member)
                total += query[axis] * np.float32(codes[tile, np.uint64(axis * TILE + lane)])
            dots[lane] = total


@njit(
    (_CODES, ROWS, ROWS, FLOATS, FLOATS, LONGS, FLOATS, FLOATS, MASK, int64, int64),
    cache=True,
    nogil=True,
    fastmath=VECTORISED,
)
def scan_clusters(
    codes: NDArray[np.int8],
    slots: Rows,
    starts: Rows,
    steps: Floats,
    boosts: Floats,
    order: Longs,
    centres: Floats,
    query: Floats,
    allowed: Mask,
    to_see: int,
    keep: int,
) -> Rows:
    """Return the best `keep` allowed rows by their codes, visiting clusters in `order`.

    Stops once `keep` are found and about `to_see` allowed rows were seen.
    """
    best = [(np.float32(-np.inf), np.int32(-1))] * keep
    floor = np.float32(-np.inf)
    scores = np.empty(TILE, np.float32)
    seen = 0
    for cluster in order:
        if seen >= to_see and floor > -np.inf:
            break
        step, centre = steps[cluster], centres[cluster]
        for first in range(starts[cluster], starts[cluster + 1], TILE):
            seen += TILE * _is_allowed(slots[first], allowed)  # one row speaks for its tile
            _tile_dots(codes, first // TILE, query, scores)
            contenders = 0
            for lane in range(TILE):
                scores[lane] = scores[lane] * step + centre + boosts[np.uint64(first + lane)]
                contenders += scores[lane] > floor
            if contenders:
                for lane in range(TILE):
                    if scores[lane] > floor and _is_allowed(slots[first + lane], allowed):
                        heapq.heapreplace(best, (scores[lane], slots[first + lane]))
                        floor = best[0][0]
    return np.array([row for _, row in best if row >= 0], np.int32)


@njit((TABLE, ROWS, FLOATS, FLOATS), cache=True, nogil=True, fastmath=VECTORISED)
def row_scores(vectors: Floats, rows: Rows, query: Floats, boosts: Floats) -> Floats:
    """Return vectors[rows] @ query + boosts[rows], without copying the vectors."""
    scores = np.empty(len(rows), np.float32)
    for place, row in enumerate(rows):
        score = np.float32(0)
        for axis in range(len(query)):
            score += vectors[row, axis] * query[axis]
        scores[place] = score + boosts[row]
    return scores
