"""Touches: what a user's events on one item say about their interest in items like it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events, Kind
from styletwins.domain.scales import MAX_LEVELS, MAX_SCALES, Scale
from styletwins.model.arrays import Floats, Longs, Rows

# A pull draws a user toward similar items and, below zero, pushes them away.
_KIND_PULLS = {
    Kind.BOOKMARK: 1.0,
    Kind.CART: 1.0,
    Kind.PURCHASE: 1.0,
    Kind.VIEW: 0.4,
    Kind.DISMISS: -0.7,
    Kind.RETURN: 0.2,
}
_RATING_PLACES = (0.0, 0.25, 0.35, 0.5, 0.75)
_RATING_PULLS = (-1.0, -0.5, 0.5, 0.9, 1.0)
_PULL_PER_LOG_VIEW = 0.25
LIKED = 0.999  # the least pull of a liked rating, a bookmark, a cart or a purchase


class Touches(NamedTuple):
    """One entry per user and item, oldest first within each user."""

    items: Rows
    at: Longs
    pulls: Floats

    def take(self, places: NDArray[np.bool_]) -> "Touches":
        return Touches(self.items[places], self.at[places], self.pulls[places])


def pulls_of(events: Events, scales: Sequence[Scale]) -> Floats:
    """Each event's pull, from -1 to 1."""
    kinds = events["kind"]
    if not np.count_nonzero(kinds):
        return _rating_pulls(tuple(scales))[events["scale"], events["level"]]
    pulls = _pulls_by_kind()[kinds]
    rated, viewed = kinds == Kind.RATING.value, kinds == Kind.VIEW.value
    pulls[rated] = pulls_of(events[rated], scales)
    pulls[viewed] += _PULL_PER_LOG_VIEW * np.log(np.maximum(events["count"][viewed], 1))
    return np.minimum(pulls, 1)


def deciding_events(events: Events, owners: Rows | None = None) -> NDArray[np.intp]:
    """The rising positions of the event that speaks for each user and item, given histories.

    That is the rating, or else the latest event other than a view, or else the view.
    """
    kinds = events["kind"]
    if not len(kinds) or not np.count_nonzero(kinds != kinds[0]):
        return np.arange(len(kinds))
    pairs = events["item"].astype(np.int64)
    if owners is not None:
        pairs |= owners.astype(np.int64) << 31
    standing = (kinds == Kind.RATING.value).astype(np.int8) + (kinds != Kind.VIEW.value)
    order = np.argsort(pairs << 2 | standing, kind="stable")
    return np.sort(order[np.append(np.diff(pairs[order]) != 0, True)])


def touches_of(events: Events, scales: Sequence[Scale]) -> Touches:
    """The touches of events that each speak for their user and item."""
    return Touches(events["item"].copy(), events["at"].copy(), pulls_of(events, scales))


@lru_cache(maxsize=1)
def _pulls_by_kind() -> Floats:
    return np.array([_KIND_PULLS.get(kind, 0.0) for kind in Kind], np.float32)


@lru_cache(maxsize=8)
def _rating_pulls(scales: tuple[Scale, ...]) -> Floats:
    pulls = np.zeros((MAX_SCALES, MAX_LEVELS), np.float32)
    for row, scale in enumerate(scales):
        places = np.linspace(0, 1, scale.levels)
        pulls[row, : scale.levels] = np.interp(places, _RATING_PLACES, _RATING_PULLS)
    return pulls
