"""Taste before any training: the mean rating of each item, and each user's offset from them.

It answers what `mmmf.Taste` answers. A rating is its place on its scale, from 0 to 1.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import NO_EVENTS, Events, Kind
from styletwins.domain.scales import Scale
from styletwins.model.arrays import Floats, Rows, as_stored

ITEM_MEANS = "item.mean"  # per item: its mean less the shop's, and its number of ratings
_SHOP_MEAN = "means.shop"
_USUAL_PLACE, _LIKED_PLACE = 0.65, 0.625
_SHRINKAGE = 5
_SLOPE = 7.0  # of logit P(liked) in the mean place


def fit_means(events: Events, scales: Sequence[Scale], n_items: int) -> dict[str, NDArray[Any]]:
    rated, places = _places(events, scales, n_items)
    shop = (places.sum() + _SHRINKAGE * _USUAL_PLACE) / (len(places) + _SHRINKAGE)
    table = _updated(np.zeros((n_items, 2)), events["item"][rated], places - shop)
    return {ITEM_MEANS: table, _SHOP_MEAN: np.array([shop], np.float32)}


class RatingMeans:
    user_width = 1

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.items: Floats = np.asarray(arrays[ITEM_MEANS])
        self._shop = float(arrays[_SHOP_MEAN][0])

    def solve(
        self, history: Events, scales: Sequence[Scale], features: Floats | None = None
    ) -> Floats:
        rated, places = _places(history, scales, len(self.items))
        gaps = places - self._shop - self.items[history["item"][rated], 0]
        return np.array([self._shop + gaps.sum() / (len(gaps) + _SHRINKAGE)], np.float32)

    def liked_terms(self, user: Floats) -> tuple[Floats, float]:
        return np.array([_SLOPE, 0], np.float32), _SLOPE * (float(user[0]) - _LIKED_PLACE)

    def predict(
        self,
        user: Floats,
        rows: NDArray[np.integer],
        scale: Scale,
        history: Events = NO_EVENTS,
        scales: Sequence[Scale] = (),
    ) -> tuple[NDArray[np.intp], Floats, Floats]:
        places = np.clip(user[0] + self.items[rows, 0] * (rows >= 0), 0, 1)
        levels = np.rint(places * (scale.levels - 1)).astype(np.intp)
        liked = 1 / (1 + np.exp(_SLOPE * (_LIKED_PLACE - places)))
        return levels, scale.low + (scale.high - scale.low) * places, liked

    def twin_vector(self, user: Floats) -> Floats:
        return np.zeros_like(user)

    def embedding(self, rows: NDArray[np.integer]) -> Floats:
        return np.zeros((len(rows), 1), np.float32)

    def shares(
        self,
        history: Events,
        scales: Sequence[Scale],
        features: Floats | None,
        rows: NDArray[np.integer],
    ) -> Floats:
        return np.zeros((len(history), len(rows)), np.float32)

    def item_priors(self, features: Floats) -> Floats:
        return np.zeros((len(features), 2), np.float32)

    def refresh_items(
        self, trained: Floats, places: Rows, events: Events, users: Floats, scales: Sequence[Scale]
    ) -> Floats:
        rated, ratings = _places(events, scales, np.iinfo(np.int32).max)
        return _updated(trained, places[rated], ratings - self._shop)


def _places(
    events: Events, scales: Sequence[Scale], n_items: int
) -> tuple[NDArray[np.bool_], Floats]:
    rated = (events["kind"] == Kind.RATING.value) & (events["item"] < n_items)
    tops = np.array([scale.levels - 1 for scale in scales], np.float32)
    return rated, events["level"][rated] / tops[events["scale"][rated]]


def _updated(table: NDArray[np.floating], rows: Rows, gaps: NDArray[np.floating]) -> Floats:
    sums = table[:, 0] * (table[:, 1] + _SHRINKAGE) + np.bincount(rows, gaps, len(table))
    counts = table[:, 1] + np.bincount(rows, minlength=len(table))
    largest = np.finfo(np.float16).max
    return as_stored(np.column_stack([sums / (counts + _SHRINKAGE), np.minimum(counts, largest)]))
