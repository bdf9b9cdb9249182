"""Tastes that people can read: their exemplars, breakdowns and mixes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.events import Events
from styletwins.domain.records import Item
from styletwins.domain.scales import Scale
from styletwins.model.arrays import NO_ROWS, Mask, Rows
from styletwins.recommender.selection import Ranked, select
from styletwins.recommender.snapshot import Snapshot
from styletwins.recommender.tastes_signals import liked_positions, terms_of

NEWEST_EVENTS = 2000
NEWEST_DESCRIBED = 50
USER_STEPS = 20
# In a breakdown, an item's description weighs as much as this many likes, until it has plenty.
DESCRIPTION_LIKES = 2.0
PLENTY_OF_LIKES = 20
# An item with this many likes keeps half of its score in a mix.
HALF_TRUSTED_LIKES = 8.0
_HEAD = 200


class Tastes:
    """Reads what `fit_tastes` found. Score arrays cover the item rows known at that time."""

    def __init__(self, snapshot: Snapshot) -> None:
        meta = snapshot.meta.get("tastes", {})
        self.labels: list[str] = meta.get("labels", [])
        self.count = len(self.labels)
        self._terms = {term: row for row, term in enumerate(meta.get("terms", ()))}

        def stored(name: str, dtype: str, length: int = 0) -> NDArray[Any]:
            return np.asarray(snapshot.arrays.get(f"tastes.{name}", np.zeros(length, dtype)))

        # Item i has the tastes numbers[starts[i] : starts[i + 1]], in those shares.
        self._starts = stored("starts", "i4", 1)
        self._numbers = stored("numbers", "u1")
        self._shares = stored("shares", "f2")
        self._likes = stored("likes", "f4")
        self._lifts = stored("lifts", "f2")
        self._overall = _as_shares(stored("sizes", "f4"))
        self._heads: dict[int, Ranked] = {}

    def exemplar_scores(self, taste: int) -> NDArray[np.float32]:
        """Score items by the likes that they owe to a taste, leaning to those typical of it."""
        return self._column(taste) ** 1.5 * self._likes

    def exemplars(self, taste: int, eligible: Mask, exclude: Rows, k: int) -> Ranked:
        """The best by `exemplar_scores`. Its head is kept, and nearly always holds them."""
        if taste not in self._heads:
            everything = np.ones(len(self._likes), bool)
            self._heads[taste] = select(self.exemplar_scores(taste), everything, NO_ROWS, _HEAD)
        rows, scores = self._heads[taste]
        allowed = eligible[rows] & ~np.isin(rows, exclude)
        if allowed.sum() < k:
            return select(self.exemplar_scores(taste), eligible, exclude, k)
        return rows[allowed][:k], scores[allowed][:k]

    def mix_scores(self, tastes: Sequence[int]) -> NDArray[np.float32]:
        """Score items by cosine to equal parts of `tastes`, discounted where likes are few."""
        chosen = sorted(set(tastes))
        dots = np.sum([self._column(taste) for taste in chosen], axis=0)
        return dots * self._mix_weights / np.float32(np.sqrt(len(chosen)))

    def of_item(self, row: int, item: Item) -> NDArray[np.float64]:
        """Return an item's shares: from who likes it, and while they are few, its description."""
        likes = self._likes[row] if row < len(self._likes) else 0
        doubt = DESCRIPTION_LIKES * max(0, 1 - likes / PLENTY_OF_LIKES)
        observed = self.shares_of(np.array([row]))[0]
        return _as_shares(likes * observed + doubt * self._from_description(item))

    def of_user(
        self, history: Events, scales: Sequence[Scale], item_at: Callable[[int], Item] | None = None
    ) -> NDArray[np.float64]:
        """Return the shares that best explain a user's likes; the shop's own, if there are none.

        With `item_at`, which gives the item in a row, likes of new items count too.
        """
        events = history[-NEWEST_EVENTS:]
        liked = np.sort(liked_positions(events, np.zeros(len(events), np.int32), scales))
        rows = events["item"][liked]
        shares = self.shares_of(rows)
        if item_at:
            for position in np.flatnonzero(~shares.any(1))[-NEWEST_DESCRIBED:]:
                shares[position] = self._from_description(item_at(int(rows[position])))
        # Each row is proportional to P(item | taste). The loop is the fit's update of one user.
        given_taste = shares[shares.any(1)] / self._overall
        user = self._overall
        for _ in range(USER_STEPS if len(given_taste) else 0):
            user = user * (1 / (given_taste @ user) @ given_taste)
        return _as_shares(user)

    def shares_of(self, rows: NDArray[np.integer]) -> NDArray[np.float32]:
        """Return (len(rows), count) shares, all zero for an item that nobody liked."""
        last = len(self._likes)
        starts = self._starts[np.minimum(rows, last)]
        lengths = self._starts[np.minimum(rows + 1, last)] - starts
        entries = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
        entries += np.arange(len(entries))
        shares = np.zeros((len(rows), self.count), np.float32)
        positions = np.repeat(np.arange(len(rows)), lengths)
        shares[positions, self._numbers[entries]] = self._shares[entries]
        return shares

    @cached_property
    def _mix_weights(self) -> NDArray[np.float32]:
        liked = self._likes > 0
        squares = np.add.reduceat(self._shares.astype(np.float32) ** 2, self._starts[:-1][liked])
        weights = self._likes / (self._likes + HALF_TRUSTED_LIKES)
        weights[liked] /= np.sqrt(squares)
        return weights

    def _column(self, taste: int) -> NDArray[np.float32]:
        if not 0 <= taste < self.count:
            raise InvalidInputError.of("taste", f"{taste} is not one of the {self.count} tastes")
        entries = np.flatnonzero(self._numbers == taste).astype(np.int32)
        column = np.zeros(len(self._likes), np.float32)
        column[np.searchsorted(self._starts, entries, "right") - 1] = self._shares[entries]
        return column

    def _from_description(self, item: Item) -> NDArray[np.float64]:
        """Naive Bayes, tempered because an item's terms are far from independent."""
        rows = sorted(self._terms[term] for term in terms_of(item) if term in self._terms)
        if not rows:
            return self._overall
        evidence = self._lifts[rows].sum(0, dtype=np.float64) / len(rows) ** 0.25
        return _as_shares(self._overall * np.exp(evidence - evidence.max()))


def _as_shares(weights: NDArray[Any]) -> NDArray[np.float64]:
    return weights / weights.sum(dtype=np.float64)
