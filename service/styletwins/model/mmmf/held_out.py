"""The ratings that a fit keeps back at first, to measure its noise, calibration and error."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.scales import Scale
from styletwins.model.arrays import Floats, Longs
from styletwins.model.mmmf.calibration import Calibration, Ratings
from styletwins.model.mmmf.labels import Labels
from styletwins.model.mmmf.layout import BIAS
from styletwins.model.mmmf.nearby import nearby_surprise
from styletwins.model.mmmf.newton import derivatives
from styletwins.model.mmmf.side import Side
from styletwins.model.mmmf.touches import Matrix

USUAL_NOISE = 0.5
_FEWEST, _MOST = 50, 40_000
_OWN_NOISE = 0.9  # the rest of a held-out error is the model's
_BIAS_RIDGES = (3, 5)  # for users and items


class HeldOut:
    """A tenth of the ratings. They weigh nothing in `labels` until they are put back."""

    def __init__(
        self, labels: Labels, starts: Longs, scales: Sequence[Scale], rng: np.random.Generator
    ) -> None:
        rated = np.flatnonzero(labels["ladder"])
        size = min(len(rated) // 10, _MOST)
        self._places = np.sort(rng.choice(rated, size * (size >= _FEWEST), replace=False))
        self._owners = np.searchsorted(starts, self._places, side="right") - 1
        self._all, self._labels, self._scales = labels, labels[self._places], scales
        labels["weight"][self._places] = 0

    def __len__(self) -> int:
        return len(self._places)

    def put_back(self) -> None:
        self._all[self._places] = self._labels

    def noise(self, users: Side, items: Side, ladders: NDArray[np.void]) -> float:
        """The loss is a log-likelihood times this: its mean square slope over its curvature."""
        each, rows = np.arange(len(self) + 1), users.rows[self._owners]
        slopes, curvatures = derivatives(self._labels, each, ladders, items.rows, rows)
        return float((_OWN_NOISE * slopes @ slopes + 10 * USUAL_NOISE) / (curvatures[BIAS] + 10))

    def ratings(self, users: Side, items: Side, ladders: NDArray[np.void]) -> dict[Scale, Ratings]:
        labels = self._labels
        asked, asked_starts = items.rows[labels["partner"]], self._places.searchsorted(users.starts)
        nearby = nearby_surprise(
            self._all, users.starts, ladders, users.rows, items.rows, asked, asked_starts
        )
        columns = users.rows[self._owners], asked, labels["level"], nearby
        return {
            self._scales[ladder - 1]: Ratings._make(c[labels["ladder"] == ladder] for c in columns)
            for ladder in np.unique(labels["ladder"]).tolist()
        }

    def bias_error(self, touches: Matrix) -> float:
        """`error_of` for a mean plus ridge biases. `touches` has an entry for each label."""
        rated = touches.copy()
        rated.data *= self._all["ladder"] > 0
        values = rated.copy()
        values.data *= self._values(self._all)
        mean = values.data.sum(dtype=np.float64) / rated.data.sum(dtype=np.float64)
        values.data -= np.float32(mean) * rated.data
        totals = values.sum(axis=1), values.sum(axis=0)
        weights = rated.sum(axis=1) + _BIAS_RIDGES[0], rated.sum(axis=0) + _BIAS_RIDGES[1]
        of_users = np.zeros_like(totals[0])
        for _ in range(5):
            of_items = (totals[1] - rated.T @ of_users) / weights[1]
            of_users = (totals[0] - rated @ of_items) / weights[0]
        guesses = mean + of_users[self._owners] + of_items[self._labels["partner"]]
        return _root_mean_square(guesses.clip(0, 1) - self._values(self._labels))

    def _values(self, labels: Labels) -> Floats:
        tops = np.array([1, *(scale.levels - 1 for scale in self._scales)], np.float32)
        return labels["level"] / tops[labels["ladder"]]


def error_of(calibration: Calibration, held: Mapping[Scale, Ratings]) -> float:
    """The root mean square error of the expected rating, as a share of its scale."""
    misses = [
        (calibration.chances(users, items, scale, nearby).sum(axis=1) - levels) / (scale.levels - 1)
        for scale, (users, items, levels, nearby) in held.items()
    ]
    return _root_mean_square(np.concatenate(misses))


def _root_mean_square(misses: NDArray[np.floating]) -> float:
    return float(np.sqrt(np.mean(np.square(misses))))
