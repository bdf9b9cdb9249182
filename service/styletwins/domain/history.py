"""A history: one user's events, one per item and kind, ordered by time, then item, then kind."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events, Kind
from styletwins.domain.scales import Scale


def settled_order(events: Events, owners: NDArray[np.integer] | None = None) -> NDArray[np.intp]:
    """Return the positions that turn events, given in order of arrival, into histories.

    Per user, item and kind the latest `at` stays, then the later arrival. With `owners`, the
    histories follow one another in rising order of owner.
    """
    key = events["item"].astype(np.int64) << 3 | events["kind"]
    if owners is not None:
        key |= owners.astype(np.int64) << 34
    at = events["at"]
    by_key = np.lexsort((at, key))
    sorted_key = key[by_key]
    is_last = np.ones(len(events), bool)
    is_last[:-1] = sorted_key[1:] != sorted_key[:-1]
    kept = by_key[is_last]
    return kept[np.lexsort((at[kept],) if owners is None else (at[kept], owners[kept]))]


def settle(events: Events) -> Events:
    """Return the history that one user's events, in order of arrival, amount to."""
    return events.take(settled_order(events))


def first_touches(history: Events, arrivals: Events) -> Events:
    """Return one event for each item of the settled `arrivals` that `history` does not hold.

    Popularity counts these alone, so repeating an event moves no list.
    """
    if len(arrivals) == 1:
        return arrivals[:0] if arrivals["item"][0] in history["item"] else arrivals
    known = set(history["item"].tolist())
    positions = []
    for position, item in enumerate(arrivals["item"].tolist()):
        if item not in known:
            known.add(item)
            positions.append(position)
    return arrivals.take(positions)


def seen_rows(events: Events) -> NDArray[np.int32]:
    """The items that recommendations leave out: those with any event other than a view."""
    return events["item"][events["kind"] != Kind.VIEW.value]


def liked_ratings(events: Events, scales: Sequence[Scale]) -> NDArray[np.bool_]:
    """Mark the ratings in the top quarter of their scale."""
    liked_levels = np.array([scale.liked_level for scale in scales] or [0])
    is_rating = events["kind"] == Kind.RATING.value
    return is_rating & (events["level"] >= liked_levels[events["scale"]])
