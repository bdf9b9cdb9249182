"""The same list for everyone: what most people touched, ever or lately."""

import math

import numpy as np

from styletwins.domain.events import Events
from styletwins.evaluation.metrics import DISCOUNTS, LIST_LENGTH
from styletwins.evaluation.model import Model, Shopper, Values
from styletwins.evaluation.signals import pair_keys
from styletwins.evaluation.splits import REPLAYED_SHARE, time_order
from styletwins.model.arrays import Rows
from styletwins.recommender.dataset import Dataset

# In events, so that an imported history behaves like a live one. A tie goes to the longest.
HALF_LIVES = (math.inf, 30_000, 10_000, 3_000, 1_000, 300, 100)
VALIDATION_BLOCKS = 500


class Counts(Model):
    """Counts of first touches, in which a touch loses half its weight every `half_life` more."""

    def __init__(self, touches: Rows, n_items: int, half_life: float) -> None:
        self._decay = 0.5 ** (1 / half_life)
        self.counts = np.zeros(n_items)
        self.add(touches)

    def add(self, touches: Rows) -> None:
        self.counts *= self._decay ** len(touches)
        np.add.at(self.counts, touches, self._decay ** np.arange(len(touches))[::-1])

    def record(self, events: Events) -> None:
        self.add(events["item"])

    def scores(self, shopper: Shopper) -> Values:
        return self.counts


def popularity(dataset: Dataset) -> Counts:
    return Counts(_touches(dataset), dataset.n_items, math.inf)


def trending(dataset: Dataset) -> Counts:
    """Use the half-life whose lists best foresee the newest training events."""
    touches = _touches(dataset)
    cut = round((1 - REPLAYED_SHARE) * len(touches))

    def gain(half_life: float) -> float:
        model, total = Counts(touches[:cut], dataset.n_items, half_life), 0.0
        for block in np.array_split(touches[cut:], VALIDATION_BLOCKS):
            head = np.argpartition(-model.counts, range(min(LIST_LENGTH, dataset.n_items)))
            hits = (block[:, None] == head[:LIST_LENGTH]).sum(axis=0)
            total += hits @ DISCOUNTS[: len(hits)]
            model.add(block)
        return total

    return Counts(touches, dataset.n_items, max(HALF_LIVES, key=gain))


def _touches(dataset: Dataset) -> Rows:
    """The item of each user-item pair's first event, oldest first."""
    firsts = dataset.events[np.unique(pair_keys(dataset), return_index=True)[1]]
    return firsts["item"][time_order(firsts, np.random.default_rng(0))]
