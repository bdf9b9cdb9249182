"""A trained taste model, as it is served."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import NO_EVENTS, Events
from styletwins.domain.scales import Scale, parse_scale
from styletwins.model.arrays import Floats, Rows, unit_rows
from styletwins.model.mmmf.calibration import Calibration
from styletwins.model.mmmf.labels import Labels, are_touches, event_weights, labels_of, regroup
from styletwins.model.mmmf.ladders import Ladders
from styletwins.model.mmmf.layout import (
    EVIDENCE,
    FACTORS,
    ITEM_TABLE,
    MAX_EVIDENCE,
    TOUCH_TABLE,
    WIDTH,
)
from styletwins.model.mmmf.nearby import nearby_surprise
from styletwins.model.mmmf.newton import solve_rows
from styletwins.model.mmmf.prior import Prior, count_steps, per_touch

_STEPS, _ITERATIONS = 12, 8
_HALF_SURE = 2.0  # the evidence at which a twin vector has half of its full square length


class _Solved(NamedTuple):
    user: Floats
    labels: Labels
    slopes: Floats  # of the loss, in each label's score
    n_touches: float


class Taste:
    def __init__(self, arrays: Mapping[str, NDArray[Any]], meta: Mapping[str, Any]) -> None:
        def part(name: str) -> Floats:
            return np.asarray(arrays[f"taste.{name}"])

        facts = meta["taste"]
        self.items, self._touches = np.asarray(arrays[ITEM_TABLE]), np.asarray(arrays[TOUCH_TABLE])
        self._user_prior = Prior(*(part(f"user_{name}") for name in Prior._fields))
        self._item_prior = Prior(*(part(f"item_{name}") for name in Prior._fields))
        self._user_variances = part("user_variances")  # by step of the count of touches
        self._item_variances = part("item_variances")  # of trained items, then of new ones
        self._user_doubt, self._item_doubt = part("user_doubt"), part("item_doubt")
        self._user_metric, self._item_metric = part("user_metric"), part("item_metric")
        self._average_user = part("average_user")
        self._ladders = Ladders({parse_scale(text): n for text, n in facts["levels"].items()})
        self._calibration = Calibration(facts["calibration"], self._ladders, part("sureness"))
        self.user_width: int = self._user_variances.shape[1]

    def solve(
        self, history: Events, scales: Sequence[Scale], features: Floats | None = None
    ) -> Floats:
        """A user's vector, solved from their prior: it depends on nothing but the arguments."""
        return self._solve(history, scales, features).user

    def liked_terms(self, user: Floats, scale: Scale | None = None) -> tuple[Floats, float]:
        """Return `weights` and `offset`: logit P(liked) = items[row] @ weights + offset.

        Liked means on the given scale, or else on the shop's main one.
        """
        return self._calibration.liked_terms(user, scale or self._ladders.main)

    def predict(
        self,
        users: Floats,
        rows: NDArray[np.integer],
        scale: Scale,
        history: Events = NO_EVENTS,
        scales: Sequence[Scale] = (),
    ) -> tuple[NDArray[np.intp], Floats, Floats]:
        """The median level, mean rating and P(liked), for one user or a user for each row.

        Row -1 is an item of which nothing is known. One user's `history` refines the answers.
        """
        items = np.where(rows[:, None] < 0, self._item_prior.means(None), self.items[rows])
        nearby = np.zeros(len(items), np.float32)
        if len(labels := self._labels(history, scales)):
            starts, asked_starts = np.array([[0, len(labels)], [0, len(items)]])
            ladders = self._ladders.table(scales)
            nearby = nearby_surprise(
                labels, starts, ladders, users[None], self.items, items, asked_starts
            )
        chances = self._calibration.chances(users, items, scale, nearby)
        # Each threshold has its own calibration, so far from the data their chances could cross.
        liked = scale.liked_level - 1
        for outward, bound in (
            (chances[:, liked:], np.minimum),
            (chances[:, liked::-1], np.maximum),
        ):
            bound.accumulate(outward, axis=1, out=outward)
        mean = scale.low + scale.step * chances.sum(axis=1)
        return (chances > 0.5).sum(axis=1), mean, chances[:, liked]

    def twin_vector(self, users: Floats) -> Floats:
        """Cosines of these compare what users predict, less what the average user does."""
        evidence = users[..., EVIDENCE, None]
        direction = unit_rows((users[..., :FACTORS] - self._average_user) @ self._user_metric)
        return direction * np.sqrt(evidence / (evidence + _HALF_SURE))

    def embedding(self, rows: NDArray[np.integer]) -> Floats:
        """Cosines of these compare how users would rate the items; zeros if nothing is known."""
        return unit_rows(self.items[rows, :FACTORS] @ self._item_metric)

    def shares(
        self,
        history: Events,
        scales: Sequence[Scale],
        features: Floats | None,
        rows: NDArray[np.integer],
    ) -> Floats:
        """What each event adds to logit P(liked) of each row, through the user's factors.

        At the optimum the factors are a sum over events: each adds its touch to the prior mean,
        and its item's factors against the slope of its loss.
        """
        user, labels, slopes, count = self._solve(history, scales, features)
        step = count_steps(count)
        variances, partners = self._user_variances[step, :WIDTH], self.items[labels["partner"]]
        added = are_touches(labels)[:, None] * self._touches[labels["partner"]]
        added *= per_touch(count) * self._user_prior.gains[step]
        added -= slopes[:, None] * partners * variances
        doubts = self._item_doubt[0] / (1 + partners[:, EVIDENCE, None] * self._item_doubt[1])
        added /= 1 + labels["weight"] @ doubts * variances
        # P(liked) weighs all of a user's factors alike, so it can be asked about a part of them.
        probe = user.copy()
        probe[:FACTORS] = 1
        added *= self.liked_terms(probe)[0]
        shares = np.zeros((len(history), len(rows)), np.float32)
        shares[: len(labels)] = added[:, :FACTORS] @ self.items[rows, :FACTORS].T
        return shares

    def item_priors(self, features: Floats) -> Floats:
        """Rows of the item table for items known by their descriptions alone."""
        return self._item_prior.means(features)

    def refresh_items(
        self, trained: Floats, places: Rows, events: Events, users: Floats, scales: Sequence[Scale]
    ) -> Floats:
        """Re-solve items from their `trained` rows (or priors) and every event since.

        events[i] is on the item trained[places[i]], by the user whose vector is users[i]. Users are
        told apart by their vectors, so that only one of a user's events on an item counts.
        """
        users = np.ascontiguousarray(users, np.float32).reshape(len(events), self.user_width)
        _, owners = np.unique(users.view(f"V{4 * self.user_width}")[:, 0], return_inverse=True)
        order = np.lexsort((events["kind"], events["at"], owners))
        events, owners = events[order], owners[order]
        events["item"] = places[order]
        starts = np.searchsorted(owners, np.arange(owners.max(initial=-1) + 2))
        labels = labels_of(events, event_weights(events, starts), len(trained), len(scales))
        self._ladders.adapt(labels, scales)

        trained = np.ascontiguousarray(trained, np.float32)
        evidence, rows = trained[:, EVIDENCE], trained.copy()
        variances = self._item_variances[(evidence == 0).astype(int)]
        solve_rows(
            *regroup(labels, starts, len(trained), signals=True),
            self._ladders.table(scales),
            users[order[starts[:-1]]],
            self._user_doubt,
            trained,
            variances / (1 + evidence[:, None] * self._item_doubt[1]),
            rows,
            _STEPS,
            _ITERATIONS,
        )
        rows[:, EVIDENCE] = np.minimum(rows[:, EVIDENCE] + evidence, MAX_EVIDENCE)
        return rows

    def _labels(self, history: Events, scales: Sequence[Scale]) -> Labels:
        if not len(self.items):
            history = history[:0]
        labels = labels_of(history, event_weights(history), len(self.items), len(scales))
        self._ladders.adapt(labels, scales)
        return labels

    def _solve(self, history: Events, scales: Sequence[Scale], features: Floats | None) -> _Solved:
        labels = self._labels(history, scales)
        touches = are_touches(labels)
        count = float(np.count_nonzero(touches))
        touched = touches @ self._touches.take(labels["partner"], axis=0)
        mean = self._user_prior.means(features, count, touched)
        user = np.zeros((1, self.user_width), np.float32)
        user[0, :WIDTH] = mean
        slopes, _ = solve_rows(
            labels,
            np.array([0, len(labels)]),
            self._ladders.table(scales),
            self.items,
            self._item_doubt,
            mean[None],
            self._user_variances[count_steps(count), None],
            user,
            _STEPS,
            _ITERATIONS,
        )
        return _Solved(user[0], labels, slopes, count)
