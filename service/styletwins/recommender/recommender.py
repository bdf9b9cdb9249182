"""A snapshot at work: profiles, lists, predictions and reasons. See docs/ranking-model.md."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.errors import BrokenModelError
from styletwins.domain.events import NO_EVENTS, Events
from styletwins.domain.records import Attributes, Item
from styletwins.domain.scales import Scale
from styletwins.model import blend
from styletwins.model.arrays import Floats, Mask, Rows, as_rows
from styletwins.model.features import Features
from styletwins.model.interest.layout import NEWEST
from styletwins.model.touches import Touches, deciding_events, pulls_of, touches_of
from styletwins.recommender import alerts, layout, reasons, similar
from styletwins.recommender.lists import Query, head_of, scores_of
from styletwins.recommender.profiles import Profile, ProfileLayout
from styletwins.recommender.selection import Ranked, select
from styletwins.recommender.snapshot import Snapshot
from styletwins.recommender.tables import TRENDING, ItemTables, View


class Reading(NamedTuple):
    """What the model can use of a user's history and attributes."""

    events: Events
    touches: Touches
    features: Floats | None


class Recommender:
    """One thread may call `describe`, `record` and `set_items` while others read."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.tables = ItemTables(snapshot)
        self._attributes = Features(layout.named(snapshot.arrays, layout.USER_FEATURES))
        self._alert_rule = np.asarray(snapshot.arrays[layout.ALERT_RULE])
        self._questions = np.asarray(snapshot.arrays[layout.QUESTIONS])
        self._by_channel = np.array(self.tables.weights[:, blend.BY_CHANNEL])
        self._by_liked = self.tables.weights[:, blend.BY_LIKED].tolist()
        self._by_neighbours = self.tables.weights[:, blend.BY_NEIGHBOURS].tolist()
        self._profiles = ProfileLayout(self.tables.view.interest.width)

    @property
    def n_items(self) -> int:
        return self.tables.view.n_items

    def describe(self, rows: NDArray[np.integer], items: Sequence[Item]) -> None:
        """Give new or re-described items the vectors that their descriptions suggest."""
        self.tables.describe(as_rows(rows), items)

    def record(self, events: Events, scales: Sequence[Scale]) -> None:
        """Count first touches, in order."""
        self.tables.record(as_rows(events["item"]), pulls_of(events, scales))

    def set_items(self, rows: NDArray[np.integer], vectors: Floats) -> None:
        """Apply what `refresh_items` returned."""
        if not np.isfinite(vectors).all():
            raise BrokenModelError("refreshed item vectors are not finite; train a new model")
        self.tables.set_vectors(as_rows(rows), vectors)

    def read(self, history: Events, scales: Sequence[Scale], attributes: Attributes) -> Reading:
        events, n_items = history[-NEWEST:], self.n_items
        if len(events) and events["item"].max() >= n_items:
            events = events[events["item"] < n_items]
        features = self._attributes.transform([attributes])[0] if attributes else None
        return Reading(
            events,
            touches_of(events[deciding_events(events)], scales),
            features if features is not None and features.any() else None,
        )

    def profile(
        self, history: Events, scales: Sequence[Scale], attributes: Attributes
    ) -> Profile | None:
        """All that lists need to know of a user; None for a stranger."""
        events, touches, features = self.read(history, scales, attributes)
        if not len(events) and features is None:
            return None
        view, n_touches = self.tables.view, len(touches.items)
        stage = blend.stage_of(n_touches)
        query = self._by_channel[stage] @ view.interest.channels(touches, features)
        bonuses = self.tables.neighbours.bonuses(touches, self._by_neighbours[stage])
        taste = view.taste.solve(events, scales, features)
        return self._profiles.join(n_touches, query, bonuses, taste)

    def top(self, profile: Profile | None, eligible: Mask, exclude: Rows, k: int) -> Ranked:
        view = self.tables.view
        if profile is None:
            return select(view.bases[TRENDING], eligible, exclude, k)
        query = self.query(view, profile)
        return head_of(view, self.tables.candidates, query, eligible, exclude, k)

    def score(self, profile: Profile | None, rows: NDArray[np.integer]) -> Floats:
        view = self.tables.view
        if profile is None:
            return view.bases[TRENDING][rows]
        return scores_of(view, self.query(view, profile), as_rows(rows))

    def query(self, view: View, profile: Profile) -> Query:
        stage = blend.stage_of(int(profile[0]))
        liking, offset = view.taste.liked_terms(self._profiles.taste(profile))
        interest, bonuses = self._profiles.interest_and_bonuses(profile)
        near = self._profiles.near(profile)
        return Query(stage, interest, liking, offset, self._by_liked[stage], near, bonuses)

    def popularity(self, by: Literal["trending", "all_time"]) -> Floats:
        """Trending is a stranger's rank score, and all-time a count. Do not change the result."""
        view = self.tables.view
        if by == "trending":
            return view.bases[TRENDING]
        return np.ascontiguousarray(self.tables.counts.all_time[: view.n_items])

    def predict(
        self,
        profile: Profile | None,
        rows: NDArray[np.integer],
        scale: Scale,
        scales: Sequence[Scale],
        history: Events = NO_EVENTS,
    ) -> tuple[NDArray[np.intp], Floats, Floats]:
        """The level, the expected rating and P(liked) of each row; -1 is an unknown item."""
        taste = self.tables.view.taste
        return taste.predict(self._taste(profile), rows, scale, history[-NEWEST:], scales)

    def twin_vector(self, profile: Profile | None) -> Floats:
        return self.tables.view.taste.twin_vector(self._taste(profile))

    def embedding(self, rows: NDArray[np.integer]) -> Floats:
        """Unit vectors whose cosines say how alike items are; zeros where nothing is known."""
        return self.tables.view.embedding(rows)

    def refresh_items(
        self,
        rows: NDArray[np.integer],
        events: Events,
        profiles: Sequence[Profile | None],
        scales: Sequence[Scale],
    ) -> Floats:
        """Re-solve items with users fixed, from all their events since the training.

        It starts from the trained vectors or the priors, so repeating it counts nothing twice.
        """
        view, rows = self.tables.view, as_rows(rows)
        usable = np.isin(events["item"], rows) & np.array([p is not None for p in profiles], bool)
        events = events[usable]
        users = np.array([profiles[place] for place in np.flatnonzero(usable).tolist()], np.float32)
        users = users.reshape(len(events), self._profiles.taste_from + view.taste.user_width)
        order = np.argsort(rows)
        places = as_rows(order[rows.searchsorted(events["item"], sorter=order)])
        original = self.tables.original_vectors(rows)
        tastes, vectors = np.hsplit(original, [view.taste.items.shape[1]])
        tastes = view.taste.refresh_items(
            tastes, places, events, self._profiles.taste(users), scales
        )
        is_new = ~self.tables.counts.touched_in_training(np.minimum(rows, view.n_items - 1))
        drawn = (pulls_of(events, scales) > 0) & (is_new | (rows >= view.n_items))[places]
        queries = self._profiles.interest_and_bonuses(users[drawn])[0]
        return np.hstack([tastes, view.interest.refreshed(vectors, places[drawn], queries)])

    def explain(
        self,
        history: Events,
        scales: Sequence[Scale],
        attributes: Attributes,
        rows: NDArray[np.integer],
    ) -> list[list[tuple[int, float]]]:
        """For each row, the user's items that add most to its score, and how much."""
        events, touches, features = self.read(history, scales, attributes)
        return reasons.heaviest(self.tables, events, touches, features, scales, as_rows(rows))

    def alerts(self, profile: Profile | None, eligible: Mask, exclude: Rows, k: int) -> Ranked:
        """The part of `top` that the user is likely to take up and to like; often nothing."""
        if profile is None:
            return self.top(profile, eligible, exclude, 0)
        rows, scores = self.top(profile, eligible, exclude, alerts.HEAD)
        sure = self.alert_evidence(profile, exclude, scores) @ self._alert_rule >= 0
        query = self.query(view := self.tables.view, profile)
        sure &= view.taste.items[rows] @ query.liking + query.offset >= 0
        return rows[sure][:k], scores[sure][:k]

    def alert_evidence(self, profile: Profile, exclude: Rows, scores: Floats) -> Floats:
        # The head is unfiltered, or the best of a narrow category would always look sure.
        _, head = self.top(profile, np.ones(self.n_items, bool), exclude, alerts.HEAD)
        return alerts.evidence(scores, head, profile[0])

    def onboarding(self, profile: Profile | None, eligible: Mask, exclude: Rows, k: int) -> Ranked:
        """The fitted questions in their order, then the best-known items."""
        counts = self.popularity("all_time")
        scores = -1 / (1 + np.log1p(counts))
        scores[self._questions] = 1 / np.arange(1, len(self._questions) + 1)
        return select(scores, eligible, exclude, k)

    def similar(
        self,
        rows: NDArray[np.integer],
        by: Literal["taste", "together"],
        eligible: Mask,
        exclude: Rows,
        k: int,
    ) -> Ranked:
        """Items like these, which are left out only if they are in `exclude`."""
        rows = as_rows(rows)
        find = similar.by_taste if by == "taste" else similar.together
        return find(self.tables, rows[rows < self.n_items], eligible, exclude, k)

    def _taste(self, profile: Profile | None) -> Floats:
        return self.tables.stranger if profile is None else self._profiles.taste(profile)
