"""Rules that shape a ranked list: one item of a group, variety, and mixing two orders."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Rows
from styletwins.recommender.selection import Ranked

# Gives the best k; a shorter list is a prefix of a longer one.
Best: TypeAlias = Callable[[int], Ranked]
# Items move only within blocks of this length, so every page sees the same order.
_BLOCK = 100


def one_per_group(best: Best, groups: NDArray[np.int32]) -> Best:
    """Keep the first item of each group. A negative group is none."""

    def distinct(k: int) -> Ranked:
        depth = k + k // 2 + 2
        while True:
            rows, scores = best(depth)
            codes = groups[rows]
            kept = codes < 0
            kept[np.unique(codes, return_index=True)[1]] = True
            if kept.sum() >= k or len(rows) < depth:
                return rows[kept][:k], scores[kept][:k]
            depth *= 4

    return distinct


def reordered(best: Best, order_of: Callable[[Rows, Floats], NDArray[np.intp]], skip: int) -> Best:
    """Reorder each block that reaches past `skip`. Scores stay in place, and so keep falling."""

    def arranged(k: int) -> Ranked:
        rows, scores = best(-(-k // _BLOCK) * _BLOCK)
        for start in range(skip // _BLOCK * _BLOCK, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            rows[block] = rows[block][order_of(rows[block], scores[block])]
        return rows[:k], scores[:k]

    return arranged


def varied_order(embeddings: Floats, diversity: float) -> NDArray[np.intp]:
    """Maximal marginal relevance: trade a place in the list against likeness to earlier picks."""
    likeness = diversity * (embeddings @ embeddings.T)
    gain = (1 - diversity) * np.linspace(1, 0, len(embeddings))
    order = [0]
    overlap = likeness[0].copy()
    for _ in range(len(embeddings) - 1):
        gain[order[-1]] = -np.inf
        order.append(int((gain - overlap).argmax()))
        np.maximum(overlap, likeness[order[-1]], out=overlap)
    return np.array(order)


def blended_order(
    given: NDArray[np.floating], personal: Floats, strength: float
) -> NDArray[np.intp]:
    """Order by (1 − strength) × the given score + strength × the personal rank, both spanning 1.

    The given scores' span is twice their interquartile range, so one that stands far above the
    rest, as an exact match does in a search engine, stays first. Ties keep their given order.
    """
    by_given = np.argsort(-given, kind="stable")
    last = len(given) - 1
    if last < 1 or strength == 0:
        return by_given
    falling = given[by_given] / (np.abs(given).max() or 1)
    spread = 2 * (falling[max(last // 4, 1)] - falling[last - last // 4])
    spread = max(spread, (falling[0] - falling[last]) / 10) if last > 2 else np.ptp(falling)
    scores = personal[by_given]
    ranks = np.sort(scores).searchsorted(scores) / last
    return by_given[
        np.argsort((strength - 1) * falling / (spread or 1) - strength * ranks, kind="stable")
    ]
