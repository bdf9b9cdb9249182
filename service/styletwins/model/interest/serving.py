"""A trained interest part, as it is served.

x = [short sum, long sum, habits, attributes];   query = x D;   interest = query · v_item
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Rows, unit_rows
from styletwins.model.interest.context import weigh
from styletwins.model.interest.layout import (
    CHANNELS,
    ITEM_VECTORS,
    LONG,
    MIXING,
    N_HABITS,
    PUSH,
    QUERY_MEAN,
    QUERY_SPREAD,
    READING,
    SHORT,
)
from styletwins.model.touches import Touches

_STIFFNESS = 20.0  # the precision of a new item's vector about its prior


class Interest:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.vectors: Floats = np.asarray(arrays[ITEM_VECTORS])
        self.width = width = self.vectors.shape[1]
        self._reading = np.asarray(arrays[READING])
        self._mean, self._spread = np.asarray(arrays[QUERY_MEAN]), np.asarray(arrays[QUERY_SPREAD])
        cuts = [width, 2 * width, 2 * width + N_HABITS]
        short, long, self._by_habit, self._by_attribute = np.split(np.asarray(arrays[MIXING]), cuts)
        # A dislike undoes what a like of the same item would add in the long run.
        self._by_sum = np.empty((3, width, width), np.float32)
        self._by_sum[[SHORT, LONG, PUSH]] = short, long, -long

    def channels(self, touches: Touches, attributes: Floats | None) -> Floats:
        """The parts of a user's query, a row for each of CHANNELS, for the blend to weigh."""
        weights, habits = weigh(touches.at, touches.pulls)
        sums = weights @ self.vectors.take(touches.items, axis=0)
        channels = np.zeros((len(CHANNELS), self.width), np.float32)
        np.matmul(sums[:, None], self._by_sum, out=channels[:3, None])
        np.dot(habits, self._by_habit, out=channels[3])
        if attributes is not None:
            np.dot(attributes, self._by_attribute, out=channels[4])
        return channels

    def shares(self, touches: Touches, blend: Floats, rows: NDArray[np.integer]) -> Floats:
        """What each touch adds to each row's score [touch, row], given the channels' weights."""
        weights = weigh(touches.at, touches.pulls)[0] * blend[:3, None]
        reach = self.vectors[touches.items] @ (self._by_sum @ self.vectors[rows].T)
        return np.einsum("ct,ctr->tr", weights, reach)

    def following(self, rows: NDArray[np.integer]) -> Floats:
        """The query for what users touch around the same time as these items."""
        total = self.vectors[rows].sum(axis=0) / np.float32(max(len(rows), 1) ** 0.75)
        return total @ (self._by_sum[SHORT] + self._by_sum[LONG])

    def item_priors(self, features: Floats) -> Floats:
        """Vectors for items known by their descriptions alone."""
        return features @ self._reading

    def embedding(self, rows: NDArray[np.integer]) -> Floats:
        """Cosines of these compare who is drawn to the items; zeros if nothing is known."""
        return unit_rows(self.vectors[rows] @ self._spread)

    def resembling(self, rows: NDArray[np.integer]) -> Floats:
        """A query that is high for items whose embedding is near that of these."""
        return self._spread @ self.embedding(rows).sum(axis=0)

    def refreshed(self, priors: Floats, places: Rows, queries: Floats) -> Floats:
        """Move new items toward their users: queries[i] is of one who took priors[places[i]].

        If queries are Gaussian, the softmax's log-likelihood of v is Σ (q − mean)·v − n vᵀCv / 2,
        so the posterior mode solves a linear system.
        """
        covariance = self._spread @ self._spread.T
        sums = _STIFFNESS * priors
        np.add.at(sums, places, queries - self._mean)
        variances, axes = np.linalg.eigh(covariance)
        n = np.bincount(places, minlength=len(priors)).astype(np.float32)[:, None]
        moved = (sums @ axes / (_STIFFNESS + n * variances)) @ axes.T
        return np.where(n > 0, moved, priors)
