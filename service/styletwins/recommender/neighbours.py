"""Neighbours: items that go with a user's own more closely than short vectors can tell."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numba import float32, njit, types
from numpy.typing import NDArray

from styletwins.model.arrays import NO_ROWS, Floats, Longs, Rows
from styletwins.model.interest.context import tied_before
from styletwins.model.signatures import FLOATS, LONGS, ROWS, TABLE
from styletwins.model.touches import Touches
from styletwins.recommender.layout import LINK_TARGETS, LINK_WEIGHTS, LINKED_ROWS
from styletwins.recommender.selection import replace_worst

KEPT = 32  # bonuses a user
NOWHERE = 2**30  # the row of an unused bonus: beyond any catalogue, and finite if read as a float
_DECAY = 0.8  # per touch
_PUSH = 0.1  # the weight of a dislike, against a like's
_SOFTNESS = 0.01  # sums well below this are mostly noise
_TARGETS = types.Array(types.uint16, 2, "C", readonly=True)


class Bonuses(NamedTuple):
    rows: Rows  # rising
    sizes: Floats


NO_BONUSES = Bonuses(NO_ROWS, np.empty(0, np.float32))


class Neighbours:
    """The links between the most touched items, which it knows by their places among those."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._rows: Rows = np.asarray(arrays[LINKED_ROWS])
        self._targets = np.asarray(arrays[LINK_TARGETS])
        self._weights: Floats = np.asarray(arrays[LINK_WEIGHTS], np.float32)
        self._place_of = np.full(self._rows.max(initial=-1) + 1, -1, np.int32)
        self._place_of[self._rows] = np.arange(len(self._rows))

    def bonuses(self, touches: Touches, weight: float) -> Bonuses:
        """KEPT rows that the user has not touched, and what each adds to its rank score."""
        links = (self._rows, self._place_of, self._targets, self._weights)
        return Bonuses(*_strongest(*links, *touches, weight))

    def shares(self, touches: Touches, weight: float, rows: Rows) -> Floats:
        """Each row's bonus, split among the touches that add to it [touch, row]."""
        shares = np.zeros((len(touches.items), len(rows)), np.float32)
        near, sizes = self.bonuses(touches, weight)
        columns, kept = np.nonzero((rows[:, None] == near) & (sizes > 0))
        places = self._place_of[near[kept]]
        parts = _parts(self._place_of, self._targets, self._weights, *touches, places)
        shares[:, columns] = parts * (sizes[kept] / parts.sum(axis=0))
        return shares


@njit((LONGS, FLOATS), cache=True, nogil=True)
def _votes(at: Longs, pulls: Floats) -> Floats:
    """Pulls times recency, which is 1 for the newest touches and the same at equal times."""
    votes = np.zeros(len(at), np.float32)
    end, recency, newest = len(at), 1.0, 0.0
    while end > 0 and recency > 1e-3:
        start, shared, recency = tied_before(at, end, recency, _DECAY)
        newest = newest or shared
        for touch in range(start, end):
            votes[touch] = shared / newest * max(pulls[touch], _PUSH * pulls[touch])
        end = start
    return votes


@njit((ROWS, ROWS, _TARGETS, TABLE, ROWS, LONGS, FLOATS, float32), cache=True, nogil=True)
def _strongest(
    linked: Rows,
    place_of: Rows,
    targets: NDArray[np.uint16],
    weights: Floats,
    items: Rows,
    at: Longs,
    pulls: Floats,
    weight: float,
) -> tuple[Rows, Floats]:
    sums, votes = np.zeros(len(linked), np.float32), _votes(at, pulls)
    for touch, item in enumerate(items):
        if item < len(place_of) and place_of[item] >= 0:
            place, vote = place_of[item], votes[touch]
            sums[place] = -np.inf
            if vote:
                for link in range(targets.shape[1]):
                    sums[targets[place, link]] += vote * weights[place, link]
    # The heap's root, the best sum left out, is the zero of the bonuses, so none starts by a jump.
    heap, best = np.full(KEPT + 1, -1, np.int32), np.zeros(KEPT + 1, np.float32)
    floor = best[0]
    for place in range(len(sums)):
        if sums[place] > floor:
            replace_worst(heap, best, KEPT + 1, place, sums[place])
            floor = best[0]
    rows, sizes = np.full(KEPT, NOWHERE, np.int32), np.zeros(KEPT, np.float32)
    for entry in range(KEPT + 1):
        if best[entry] > floor:
            rank = 0
            for other in range(KEPT + 1):
                rank += (best[other] > floor) & (heap[other] < heap[entry])
            rows[rank] = linked[heap[entry]]
            sizes[rank] = weight * np.log((best[entry] + _SOFTNESS) / (floor + _SOFTNESS))
    return rows, sizes


@njit((ROWS, _TARGETS, TABLE, ROWS, LONGS, FLOATS, ROWS), cache=True, nogil=True)
def _parts(
    place_of: Rows,
    targets: NDArray[np.uint16],
    weights: Floats,
    items: Rows,
    at: Longs,
    pulls: Floats,
    places: Rows,
) -> Floats:
    """What each touch adds to the sums of these places, where that is above 0 [touch, place]."""
    parts, votes = np.zeros((len(items), len(places)), np.float32), _votes(at, pulls)
    for touch, item in enumerate(items):
        if votes[touch] and item < len(place_of) and place_of[item] >= 0:
            own = place_of[item]
            for column, place in enumerate(places):
                link_weight = np.float32(0)
                for link in range(targets.shape[1]):
                    if targets[own, link] == place:
                        link_weight = weights[own, link]
                parts[touch, column] = max(votes[touch] * link_weight, 0)
    return parts
