"""A snapshot's item tables as they change: new items, new touches and refreshed vectors.

One thread changes them. Readers take `view` once, and it stays whole: a table that has to grow is
replaced, and a change in place touches only the rows that it is about.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import NO_EVENTS
from styletwins.domain.records import Item
from styletwins.model import blend
from styletwins.model.arrays import Floats, Rows, unit_rows, with_room
from styletwins.model.counts import RecentCounts
from styletwins.model.features import Features
from styletwins.model.interest.layout import ITEM_BIASES, ITEM_VECTORS
from styletwins.model.interest.serving import Interest
from styletwins.model.mmmf import Taste
from styletwins.model.mmmf.layout import ITEM_TABLE, TOUCH_TABLE
from styletwins.model.rating_means import ITEM_MEANS, RatingMeans
from styletwins.model.touches import touches_of
from styletwins.recommender.candidates import Candidates
from styletwins.recommender.layout import ITEM_FEATURES, named
from styletwins.recommender.neighbours import NO_BONUSES, Neighbours
from styletwins.recommender.scoring import score_rows, weigh_terms
from styletwins.recommender.snapshot import Snapshot

TRENDING = blend.N_STAGES  # the row of `bases` that holds a stranger's whole score
_NEWCOMER_QUANTILE = 0.75
_TASTE_SHARE = 0.4  # of an embedding's square length; the rest is interest
_CHUNK = 1 << 14
_TABLES = (ITEM_VECTORS, ITEM_BIASES, ITEM_TABLE, TOUCH_TABLE, ITEM_MEANS)


class View(NamedTuple):
    n_items: int
    taste: Taste | RatingMeans
    interest: Interest
    bases: list[Floats]  # the per-item term of each stage, then TRENDING; each n_items long
    embeddings: Floats | None  # kept only for a catalogue small enough to scan

    def embed(self, rows: NDArray[np.integer]) -> Floats:
        taste = np.float32(_TASTE_SHARE**0.5) * self.taste.embedding(rows)
        interest = np.float32((1 - _TASTE_SHARE) ** 0.5) * self.interest.embedding(rows)
        return unit_rows(np.hstack([taste, interest]))

    def embedding(self, rows: NDArray[np.integer]) -> Floats:
        return self.embed(rows) if self.embeddings is None else self.embeddings[rows]


class ItemTables:
    def __init__(self, snapshot: Snapshot) -> None:
        self._meta, self._n_trained = snapshot.meta, snapshot.meta["items"]
        n_items = self._n_trained
        self._arrays = dict(snapshot.arrays)
        self._tables = [name for name in _TABLES if name in self._arrays]
        for name in self._tables:
            # A table with no rows to spare is not a private map, so others may be reading it.
            self._arrays[name] = with_room(np.asarray(self._arrays[name]), n_items + 1)
        self.weights: Floats = np.asarray(self._arrays[blend.WEIGHTS])
        self._by_item = np.ascontiguousarray(self.weights[:, blend.BY_ITEM])
        self.counts = RecentCounts(self._arrays, n_items)
        self.candidates = Candidates.stored(self._arrays)
        self.neighbours = Neighbours(self._arrays)
        self._features = Features(named(self._arrays, ITEM_FEATURES))
        self._unrefreshed: dict[int, Floats] = {}
        self._appeal = np.zeros(0, np.float32)  # a stranger's interest and log P(liked)
        self._is_newcomer = np.zeros(0, bool)
        self._floors = np.full((TRENDING + 1, 1), -np.inf, np.float32)
        self._bases = np.zeros((TRENDING + 1, 0), np.float32)

        taste, interest = self._parts()
        self.stranger = taste.solve(NO_EVENTS, [])
        channels = interest.channels(touches_of(NO_EVENTS, []), None)
        self._stranger_query = self.weights[0, blend.BY_CHANNEL] @ channels
        self.view = View(0, taste, interest, [], None)
        if self.candidates is None:
            self.view = self.view._replace(embeddings=self.view.embed(np.arange(0)))
        self._publish(self._extended(n_items), np.arange(n_items, dtype=np.int32))
        known = np.flatnonzero(self.counts.all_time[:n_items])[:: 1 + n_items // 20_000]
        if len(known):
            personal = self._bases[1:TRENDING, known]
            self._floors[1:TRENDING, 0] = np.quantile(personal, _NEWCOMER_QUANTILE, axis=1)

    def describe(self, rows: Rows, items: Sequence[Item]) -> None:
        """An item that the training saw in use keeps its vectors, which say more than a prior."""
        before = self.view.n_items
        view = self._extended(int(rows.max(initial=-1)) + 1)
        unknown = np.flatnonzero(~self.counts.touched_in_training(rows))
        rows = rows[unknown]
        features = self._features.transform([items[place] for place in unknown.tolist()])
        priors = np.hstack([view.taste.item_priors(features), view.interest.item_priors(features)])
        refreshed = np.array([row in self._unrefreshed for row in rows.tolist()], bool)
        self._unrefreshed.update(zip(rows[refreshed].tolist(), priors[refreshed], strict=True))
        _write(view, rows[~refreshed], priors[~refreshed])
        self._is_newcomer[rows] = (rows >= self._n_trained) & features.any(axis=1)
        self._publish(view, np.union1d(rows, np.arange(before, view.n_items, dtype=np.int32)))

    def record(self, rows: Rows, pulls: Floats) -> None:
        # An event may come before its item's description does; its count waits.
        self.counts.make_room(int(rows.max(initial=-1)) + 1)
        if self.counts.add(rows, pulls):
            self._publish_bases(self.view)
        else:
            self._update_bases(self.view, rows[rows < self.view.n_items])

    def set_vectors(self, rows: Rows, vectors: Floats) -> None:
        before = self.view.n_items
        view = self._extended(int(rows.max(initial=-1)) + 1)
        for row, original in zip(rows.tolist(), _read(view, rows), strict=True):
            self._unrefreshed.setdefault(row, original)
        _write(view, rows, vectors)
        self._publish(view, np.union1d(rows, np.arange(before, view.n_items, dtype=np.int32)))

    def original_vectors(self, rows: Rows) -> Floats:
        """Taste and interest side by side, as trained or described, whatever was set since."""
        view = self.view
        vectors = _read(view, np.where(rows < view.n_items, rows, 0))
        vectors[rows >= view.n_items] = 0
        for place, row in enumerate(rows.tolist()):
            vectors[place] = self._unrefreshed.get(row, vectors[place])
        return vectors

    def item_terms(self, rows: NDArray[np.integer] | slice) -> Floats:
        """The blend's BY_ITEM terms [term, item]."""
        return np.vstack([self.counts.features(rows), self._arrays[ITEM_BIASES][rows]])

    def _parts(self) -> tuple[Taste | RatingMeans, Interest]:
        arrays, meta = self._arrays, self._meta
        return Taste(arrays, meta) if "taste" in meta else RatingMeans(arrays), Interest(arrays)

    def _extended(self, n_items: int) -> View:
        """A view of at least `n_items` rows, which readers must not see before `_publish`."""
        view = self.view
        if n_items <= view.n_items:
            return view
        if any(len(self._arrays[name]) < n_items for name in self._tables):
            self._arrays |= {name: with_room(self._arrays[name], n_items) for name in self._tables}
            view = View(view.n_items, *self._parts(), view.bases, view.embeddings)
        self.counts.make_room(n_items)
        self._appeal = with_room(self._appeal, n_items)
        self._is_newcomer = with_room(self._is_newcomer, n_items)
        if view.embeddings is not None:
            view = view._replace(embeddings=with_room(view.embeddings, n_items))
        return view._replace(n_items=n_items)

    def _publish(self, view: View, changed: Rows) -> None:
        """Work out all that follows from the vectors of the changed rows, and show it."""
        liking, offset = view.taste.liked_terms(self.stranger)
        self._appeal[changed] = 0
        self._appeal[changed] = score_rows(
            view.interest.vectors, self._stranger_query, self._appeal,
            view.taste.items, liking, offset, self.weights[0, blend.BY_LIKED],
            *NO_BONUSES, changed,
        )  # fmt: skip
        if view.embeddings is not None:
            view.embeddings[changed] = view.embed(changed)
        if not view.bases or view.n_items > self._bases.shape[1]:
            self._publish_bases(view)
        else:
            self._update_bases(view, changed)
            self.view = view._replace(bases=list(self._bases[:, : view.n_items]))

    def _publish_bases(self, view: View) -> None:
        bases = np.empty((TRENDING + 1, len(self._appeal)), np.float32)
        for first in range(0, view.n_items, _CHUNK):
            part = slice(first, min(first + _CHUNK, view.n_items))
            bases[:, part] = self._bases_of(part)
        self._bases = bases
        self.view = view._replace(bases=list(bases[:, : view.n_items]))
        if self.candidates:
            self.candidates.rearrange(self.view.bases)

    def _update_bases(self, view: View, rows: Rows) -> None:
        self._bases[:, rows] = self._bases_of(rows)
        if self.candidates:
            self.candidates.note(rows, self._bases[TRENDING])

    def _bases_of(self, rows: Rows | slice) -> Floats:
        terms = self.item_terms(rows)
        bases = np.empty((TRENDING + 1, terms.shape[1]), np.float32)
        weigh_terms(self._by_item, terms, bases)
        bases[TRENDING] = bases[0] + self._appeal[rows]
        # With no touches a new item would never be shown, so it starts as a fairly popular one.
        return np.maximum(bases, self._floors, out=bases, where=self._is_newcomer[rows])


def _read(view: View, rows: Rows) -> Floats:
    return np.hstack([view.taste.items[rows], view.interest.vectors[rows]])


def _write(view: View, rows: Rows, vectors: Floats) -> None:
    split = view.taste.items.shape[1]
    view.taste.items[rows], view.interest.vectors[rows] = vectors[:, :split], vectors[:, split:]
