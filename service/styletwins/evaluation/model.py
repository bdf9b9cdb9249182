"""What the protocols ask of a model."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events
from styletwins.domain.records import Attributes
from styletwins.domain.scales import Scale
from styletwins.evaluation.signals import HIGHEST_STARS, LOWEST_STARS
from styletwins.evaluation.splits import Past
from styletwins.model.arrays import Mask, Rows
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.selection import select

Values: TypeAlias = NDArray[np.floating]


class Task(Flag):
    RATINGS = auto()
    LISTS = auto()
    TWINS = auto()


class Shopper(NamedTuple):
    history: Events
    attributes: Attributes
    row: int | None = None  # set where `history` is the very one that the model was fitted on

    @classmethod
    def trained(cls, dataset: Dataset, row: int) -> "Shopper":
        return cls(dataset.history(row), dataset.attributes[row], row)


class Prediction(NamedTuple):
    levels: NDArray[np.integer]
    expected: Values
    p_liked: Values | None


class Model:
    """A fitted method. A classic one defines `stars`, `scores` or both, and inherits the rest."""

    def stars(self, shopper: Shopper, rows: Rows) -> Values:
        """Predicted ratings, stretched over 1 to 5."""
        raise NotImplementedError

    def scores(self, shopper: Shopper) -> Values:
        """A rank score for every item."""
        raise NotImplementedError

    def similarities(self, user_row: int) -> Values:
        """How alike every user's taste is to this one's."""
        raise NotImplementedError

    def record(self, events: Events) -> None:
        """Take note of first touches that came after the training."""

    def predict(self, shopper: Shopper, rows: Rows, scale: Scale) -> Prediction:
        shares = (self.stars(shopper, rows) - LOWEST_STARS) / (HIGHEST_STARS - LOWEST_STARS)
        places = np.clip(shares, 0, 1) * (scale.levels - 1)
        return Prediction(np.rint(places).astype(int), scale.low + scale.step * places, None)

    def top(self, shopper: Shopper, eligible: Mask, exclude: Rows, k: int) -> Rows:
        return select(self.scores(shopper), eligible, exclude, k)[0]


@dataclass(frozen=True)
class Method:
    fit: Callable[[Past, Task], Model]  # told which tasks will be asked, to skip needless work
    tasks: Task
    needs_ratings: bool = False

    @classmethod
    def classic(
        cls, fit: Callable[[Dataset], Model], tasks: Task, needs_ratings: bool = True
    ) -> "Method":
        """A method that is fitted the same way whatever will be asked of it."""
        return cls(lambda past, _: fit(past.dataset), tasks, needs_ratings)
