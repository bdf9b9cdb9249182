"""A trained taste model, as it is served."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events
from styletwins.domain.scales import Scale, parse_scale
from styletwins.model.arrays import Floats, Rows, unit_rows
from styletwins.model.mmmf.calibration import Calibration
from styletwins.model.mmmf.labels import Labels, event_weights, labels_of, regroup, touch_weights
from styletwins.model.mmmf.ladders import Ladders
from styletwins.model.mmmf.layout import (
    BIAS,
    EVIDENCE,
    FACTORS,
    ITEM_TABLE,
    MAX_EVIDENCE,
    TOUCH_TABLE,
    WIDTH,
)
from styletwins.model.mmmf.newton import solve_rows
from styletwins.model.mmmf.prior import Prior, touch_scales

_STEPS, _ITERATIONS = 12, 8
_HALF_SURE = 2.0  # the evidence at which a twin vector has half of its full square length


class Taste:
    def __init__(self, arrays: Mapping[str, NDArray[Any]], meta: Mapping[str, Any]) -> None:
        def part(name: str) -> Floats:
            return np.asarray(arrays[f"taste.{name}"])

        facts = meta["taste"]
        self.items, self._touches = np.asarray(arrays[ITEM_TABLE]), np.asarray(arrays[TOUCH_TABLE])
        self._user_prior = Prior(*(part(f"user_{name}") for name in Prior._fields))
        self._item_prior = Prior(*(part(f"item_{name}") for name in Prior._fields))
        self._user_variances, self._item_variances = part("user_variances"), part("item_variances")
        self._user_doubt, self._item_doubt = part("user_doubt"), part("item_doubt")
        self._metric, self._item_metric = part("twin_metric"), part("item_metric")
        self._average_user = part("average_user")
        self._ladders = Ladders({parse_scale(text): n for text, n in facts["levels"].items()})
        self._calibration = Calibration(facts["calibration"], self._ladders, self._user_doubt)
        self.user_width = len(self._user_variances)

    def solve(
        self, history: Events, scales: Sequence[Scale], features: Floats | None = None
    ) -> Floats:
        """A user's vector, from their prior: it depends on nothing but the arguments."""
        return self._solve(self._labels(history), scales, features)[0]

    def liked_terms(self, user: Floats, scale: Scale | None = None) -> tuple[Floats, float]:
        """Return `weights` and `offset`: logit P(liked) = items[row] @ weights + offset.

        Liked means on the given scale, or else on the shop's main one.
        """
        slope, offset = self._calibration.liked(user, scale or self._ladders.main)
        weights = slope * user[:WIDTH]
        weights[BIAS], weights[EVIDENCE] = slope, 0
        return weights, offset

    def predict(
        self, users: Floats, rows: NDArray[np.integer], scale: Scale
    ) -> tuple[NDArray[np.intp], Floats, Floats]:
        """The median level, mean rating and P(liked), for one user or a user for each row."""
        chances = self._calibration.chances(users, self.items[rows], scale)
        mean = scale.low + scale.step * chances.sum(axis=1)
        return (chances > 0.5).sum(axis=1), mean, chances[:, scale.liked_level - 1]

    def twin_vector(self, users: Floats) -> Floats:
        """Cosines of these compare what users predict, less what the average user does."""
        evidence = users[..., EVIDENCE, None]
        direction = unit_rows((users[..., :FACTORS] - self._average_user) @ self._metric)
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

        At the optimum, the factors are a sum over events: each adds its touch to the prior mean,
        and its item's factors times the slope of its loss.
        """
        labels = self._labels(history)
        user, slopes, stiffness = self._solve(labels, scales, features)
        touches = touch_weights(labels)
        touches *= touch_scales(float(touches.sum()))[0]
        added = touches[:, None] * self._touches[labels["partner"], :FACTORS]
        partners = self.items[labels["partner"]]
        added -= slopes[:, None] * partners[:, :FACTORS] * self._user_variances[:FACTORS]
        doubts = self._item_doubt[0] / (1 + partners[:, EVIDENCE, None] * self._item_doubt[1])
        added /= 1 + (labels["weight"] @ doubts * self._user_variances[:WIDTH])[:FACTORS]
        slope = self.liked_terms(user)[0][BIAS]
        return slope * added @ self.items[rows, :FACTORS].T

    def item_priors(self, features: Floats) -> Floats:
        """Rows of the item table for items known by their descriptions alone."""
        return self._item_prior.means(features)

    def refresh_items(
        self,
        trained: Floats,
        places: Rows,
        events: Events,
        users: Floats,
        scales: Sequence[Scale],
    ) -> Floats:
        """Re-solve items from their `trained` rows (or priors) and every event since.

        events[i] is on the item trained[places[i]], by the user whose vector is users[i]. Users are
        told apart by their vectors, so that only one of a user's events on an item counts.
        """
        users = np.ascontiguousarray(users, np.float32).reshape(len(events), self.user_width)
        _, owners = np.unique(users.view(f"V{4 * self.user_width}")[:, 0], return_inverse=True)
        order = np.lexsort((events["at"], owners))
        events, owners = events[order], owners[order]
        events["item"] = places[order]
        starts = np.searchsorted(owners, np.arange(owners.max(initial=-1) + 2))
        labels = labels_of(events, event_weights(events, starts), len(trained))
        by_item, item_starts = regroup(labels, starts, len(trained))
        partners, ladders = users[order[starts[:-1]]], self._ladders.table(scales)
        rows = np.array(trained, np.float32)
        for place, row in enumerate(rows[:, None]):
            evidence = row[0, EVIDENCE]
            variances = self._item_variances / (1 + evidence * self._item_doubt[1])
            span = item_starts[place : place + 2]
            solve_rows(
                by_item,
                span,
                ladders,
                partners,
                self._user_doubt,
                row.copy(),
                variances,
                row,
                row.copy(),
                _STEPS,
                _ITERATIONS,
            )
            row[0, EVIDENCE] = min(row[0, EVIDENCE] + evidence, MAX_EVIDENCE)
        return rows

    def _labels(self, history: Events) -> Labels:
        return labels_of(history, event_weights(history), len(self.items))

    def _solve(self, labels: Labels, scales: Sequence[Scale], features: Floats | None):
        touches = touch_weights(labels)
        touched = touches @ self._touches.take(labels["partner"], axis=0)
        mean = self._user_prior.means(features, float(touches.sum()), touched)[None]
        user, curvature = mean.copy(), mean.copy()
        slopes = solve_rows(
            labels,
            np.array([0, len(labels)]),
            self._ladders.table(scales),
            self.items,
            self._item_doubt,
            mean,
            self._user_variances,
            user,
            curvature,
            _STEPS,
            _ITERATIONS,
        )
        return user[0], slopes, curvature
