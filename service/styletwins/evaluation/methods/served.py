"""The service's own model, trained and asked as the service does it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events
from styletwins.domain.scales import Scale
from styletwins.evaluation.model import Method, Model, Prediction, Shopper, Task, Values
from styletwins.evaluation.splits import Past
from styletwins.model.arrays import Mask, Rows
from styletwins.model.mmmf import TasteSettings
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.layout import TWIN_VECTORS
from styletwins.recommender.profiles import Profile
from styletwins.recommender.recommender import Recommender
from styletwins.recommender.snapshot import Snapshot
from styletwins.recommender.training import TrainingSettings, train


class Served(Model):
    """A snapshot at work. It learns of `past`'s further items as events name them."""

    def __init__(self, snapshot: Snapshot, past: Dataset) -> None:
        self._snapshot, self._past = snapshot, past
        self._recommender = Recommender(snapshot)
        self._users = _users_with_events(past)

    def top(self, shopper: Shopper, eligible: Mask, exclude: Rows, k: int) -> Rows:
        return self._recommender.top(self._profile(shopper), eligible, exclude, k)[0]

    def record(self, events: Events) -> None:
        if len(events):
            self._grow_to(int(events["item"].max()) + 1)
            self._recommender.record(events, self._past.scales)

    def predict(self, shopper: Shopper, rows: Rows, scale: Scale) -> Prediction:
        self._grow_to(self._past.n_items)
        profile, scales = self._profile(shopper), self._past.scales
        return Prediction(*self._recommender.predict(profile, rows, scale, scales, shopper.history))

    def similarities(self, user_row: int) -> Values:
        """As the service has it: the user's fresh vector against everyone's trained one."""
        profile = self._profile(Shopper.trained(self._past, user_row))
        trained = self._snapshot.arrays[TWIN_VECTORS]
        similarities = np.zeros(self._past.n_users, np.float32)
        similarities[self._users] = trained @ self._recommender.twin_vector(profile)
        return similarities

    def _profile(self, shopper: Shopper) -> Profile | None:
        return self._recommender.profile(shopper.history, self._past.scales, shopper.attributes)

    def _grow_to(self, n_items: int) -> None:
        if rows := range(self._recommender.n_items, n_items):
            self._recommender.describe(np.array(rows), [self._past.items[row] for row in rows])


def served(taste: TasteSettings, tasks: Task) -> Method:
    def fit(past: Past, asked: Task) -> Model:
        settings = TrainingSettings(taste=taste, lists=Task.LISTS in asked)
        return Served(train(training_set(past), settings), past.dataset)

    return Method(fit, tasks)


def training_set(past: Past) -> Dataset:
    """What a store would hold: no user without an event, and no unknown item."""
    dataset = past.dataset
    users = _users_with_events(dataset)
    return replace(
        dataset,
        starts=np.append(dataset.starts[users], len(dataset.events)),
        items=dataset.items[: past.known_items],
        attributes=[dataset.attributes[row] for row in users.tolist()],
    )


def _users_with_events(dataset: Dataset) -> NDArray[np.intp]:
    return np.flatnonzero(np.diff(dataset.starts))
