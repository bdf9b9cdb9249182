"""A dataset's ratings, as the classic methods read them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from styletwins.domain.events import Events
from styletwins.domain.scales import Scale
from styletwins.evaluation.signals import HIGHEST_STARS, LOWEST_STARS, is_rating, stars_of
from styletwins.recommender.dataset import Dataset

VALIDATION_SHARE = 0.1


@dataclass(frozen=True)
class Ratings:
    users: NDArray[np.int32]
    items: NDArray[np.int32]
    stars: NDArray[np.float64]
    shape: tuple[int, int]

    @classmethod
    def of(cls, dataset: Dataset) -> "Ratings":
        users = dataset.owners()[is_rating(dataset.events)]
        items, stars = rated_items(dataset.events, dataset.scales)
        return cls(users, items, stars, (dataset.n_users, dataset.n_items))

    def mean(self) -> float:
        return float(self.stars.mean()) if len(self.stars) else (LOWEST_STARS + HIGHEST_STARS) / 2

    def user_means(self) -> NDArray[np.float64]:
        counts = np.bincount(self.users, minlength=self.shape[0])
        sums = np.bincount(self.users, self.stars, self.shape[0])
        return np.where(counts > 0, sums / np.maximum(counts, 1), self.mean())

    def centred(self) -> sparse.csr_array:
        """Users × items: each rating less its user's mean. Zeros are stored too."""
        deviations = self.stars - self.user_means()[self.users]
        return sparse.csr_array((deviations, (self.users, self.items)), self.shape)

    def take(self, positions: NDArray[np.intp]) -> "Ratings":
        return replace(
            self,
            users=self.users[positions],
            items=self.items[positions],
            stars=self.stars[positions],
        )

    def validation_cut(self) -> tuple["Ratings", "Ratings"]:
        """Ratings to fit on, and others to choose settings by."""
        order = np.random.default_rng(0).permutation(len(self.stars))
        held = round(VALIDATION_SHARE * len(order))
        return self.take(np.sort(order[held:])), self.take(order[:held])


def rated_items(
    history: Events, scales: Sequence[Scale]
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """The rows of the rated items, and their stars."""
    ratings = history[is_rating(history)]
    return ratings["item"].copy(), stars_of(ratings, scales)
