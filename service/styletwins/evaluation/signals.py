"""What an event says about an item, for judging lists and for the classic methods."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events, Kind
from styletwins.domain.history import liked_ratings
from styletwins.domain.scales import Scale
from styletwins.recommender.dataset import Dataset

LOWEST_STARS, HIGHEST_STARS = 1.0, 5.0


def is_rating(events: Events) -> NDArray[np.bool_]:
    return events["kind"] == Kind.RATING.value


def stars_of(ratings: Events, scales: Sequence[Scale]) -> NDArray[np.float64]:
    """Stretch ratings of any scale over 1 to 5."""
    top_levels = np.array([scale.levels - 1 for scale in scales] or [1])
    shares = ratings["level"] / top_levels[ratings["scale"]]
    return LOWEST_STARS + (HIGHEST_STARS - LOWEST_STARS) * shares


def pair_keys(dataset: Dataset) -> NDArray[np.int64]:
    """A number for each event that is the same for one user and item."""
    return dataset.owners().astype(np.int64) * dataset.n_items + dataset.events["item"]


def opinion(events: Events, scales: Sequence[Scale]) -> NDArray[np.int8]:
    """Judge each event alone: 1 for liked, -1 for disliked, 0 for neither."""
    kinds = events["kind"]
    wanted = (kinds == Kind.BOOKMARK) | (kinds == Kind.CART) | (kinds == Kind.PURCHASE)
    low = is_rating(events) & (stars_of(events, scales) < (LOWEST_STARS + HIGHEST_STARS) / 2)
    liked = wanted | liked_ratings(events, scales)
    return liked.astype(np.int8) - (low | (kinds == Kind.DISMISS))


def verdicts(dataset: Dataset) -> NDArray[np.int8]:
    """Judge each event beside the others of its user and item, as `opinion` does alone.

    A rating outranks the other signals, and a return or a dismissal cancels a wish or a
    purchase. Where nothing at all is liked, views are.
    """
    events, pairs = dataset.events, pair_keys(dataset)
    kinds, rated = events["kind"], is_rating(events)
    verdict = opinion(events, dataset.scales)
    if not (verdict > 0).any():
        verdict[kinds == Kind.VIEW] = 1
    others = np.flatnonzero(~rated)
    cancelled = np.isin(pairs[others], pairs[(kinds == Kind.RETURN) | (kinds == Kind.DISMISS)])
    outranked = np.isin(pairs[others], pairs[rated])
    verdict[others[outranked | (cancelled & (verdict[others] > 0))]] = 0
    return verdict
