"""Linking items: a ridge regression of each on the others (EASE; Steck, 2019), then pruned.

Only the most touched items take part, so time and memory are bounded in any catalogue.
"""

import numpy as np
from numba import njit
from scipy.linalg import lapack

from styletwins.model.arrays import Floats, Longs, Rows, as_rows
from styletwins.model.touches import Touches
from styletwins.recommender.layout import LINK_TARGETS, LINK_WEIGHTS, LINKED_ROWS, Arrays

_MOST_ITEMS, _LINKS = 4096, 32
_RUN = 2000  # touches; a longer history counts as several users
_RIDGE, _RIDGE_PER_TOUCH = 250.0, 1.0
_RARITY = 0.25  # links to rarer items count for more, as the counts already speak for the others


def fit_links(touches: Touches, starts: Longs, n_items: int) -> Arrays:
    """Each linked item's strongest links, to the places of others among the linked rows."""
    counts = _count_drawn(touches.items, touches.pulls, n_items)
    n_linked = min(_MOST_ITEMS, int(np.count_nonzero(counts > 1)))
    rows = as_rows(np.sort(np.argsort(-counts, kind="stable")[:n_linked]))
    targets = np.zeros((n_linked, min(_LINKS, n_linked)), np.uint16)
    weights = np.zeros(targets.shape, np.float16)
    if n_linked:
        place_of = np.full(n_items, -1, np.int32)
        place_of[rows] = np.arange(n_linked)
        gram = _lower_gram(place_of, n_linked, touches.items, touches.pulls, starts)
        np.fill_diagonal(gram, gram.diagonal() * (1 + _RIDGE_PER_TOUCH) + _RIDGE)
        root, _ = lapack.spotrf(gram.T, overwrite_a=True, clean=False)
        inverse, _ = lapack.spotri(root, overwrite_c=True)
        typical = np.average(counts[rows], weights=counts[rows])
        scales = np.float32(-((typical / (counts[rows] + 5)) ** _RARITY)) / inverse.diagonal()
        np.fill_diagonal(inverse, 0)
        for first in range(0, n_linked, 256):
            part = slice(first, first + 256)
            links = (inverse.T[part] + inverse[part]) * scales
            targets[part] = np.argpartition(np.abs(links), -targets.shape[1])[:, -_LINKS:]
            weights[part] = np.take_along_axis(links, targets[part], axis=1)
    return {LINKED_ROWS: rows, LINK_TARGETS: targets, LINK_WEIGHTS: weights}


@njit(cache=True, nogil=True)
def _count_drawn(items: Rows, pulls: Floats, n_items: int) -> Longs:
    """Each item's touches of positive pull. `bincount` would copy them all, at 12 bytes each."""
    counts = np.zeros(n_items, np.int64)
    for touch, item in enumerate(items):
        counts[item] += pulls[touch] > 0
    return counts


@njit(cache=True, nogil=True)
def _lower_gram(place_of: Rows, size: int, items: Rows, pulls: Floats, starts: Longs) -> Floats:
    """The lower triangle of XᵀX, where a row of X holds the positive pulls of a run of touches."""
    gram = np.zeros((size, size), np.float32)
    places, values = np.empty(_RUN, np.uint32), np.empty(_RUN, np.float32)
    for user in range(len(starts) - 1):
        for end in range(starts[user + 1], starts[user], -_RUN):
            n = 0
            for touch in range(max(end - _RUN, starts[user]), end):
                place = place_of[items[touch]]
                if place >= 0 and pulls[touch] > 0:
                    slot = n
                    while slot and places[slot - 1] > place:
                        places[slot], values[slot] = places[slot - 1], values[slot - 1]
                        slot -= 1
                    places[slot], values[slot] = place, pulls[touch]
                    n += 1
            for one in range(n):
                row, value = gram[places[one]], values[one]
                for other in range(one + 1):
                    row[places[other]] += value * values[other]
    return gram
