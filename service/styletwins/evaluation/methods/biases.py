"""Plain biases: r ≈ μ + b_user + b_item, with both biases shrunk toward zero."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.scales import Scale
from styletwins.evaluation.matrices import Ratings, rated_items
from styletwins.evaluation.model import Model, Shopper, Values
from styletwins.model.arrays import Rows

SHRINKAGES = (2.0, 5.0, 12.0, 30.0)
SWEEPS = 8


class Biases(Model):
    """Minimises Σ (r − μ − b_u − b_i)² + λ_u Σ b_u² + λ_i Σ b_i² by alternating exact steps."""

    def __init__(
        self, ratings: Ratings, scales: Sequence[Scale], shrinkage: tuple[float, float]
    ) -> None:
        self._scales = scales
        self.shrinkage = shrinkage
        self.mean = ratings.mean()
        users, items = ratings.users.astype(np.intp), ratings.items.astype(np.intp)
        n_users, n_items = ratings.shape
        user_weights = np.bincount(users, minlength=n_users) + shrinkage[0]
        item_weights = np.bincount(items, minlength=n_items) + shrinkage[1]
        centred = ratings.stars - self.mean
        self.users = np.zeros(n_users)
        for _ in range(SWEEPS):
            self.items = np.bincount(items, centred - self.users[users], n_items) / item_weights
            self.users = np.bincount(users, centred - self.items[items], n_users) / user_weights

    @classmethod
    def tuned(cls, ratings: Ratings, scales: Sequence[Scale]) -> "Biases":
        fitted, held = ratings.validation_cut()

        def error(shrinkage: tuple[float, float]) -> float:
            return float(np.sum(cls(fitted, scales, shrinkage).residuals(held) ** 2))

        return cls(ratings, scales, min(product(SHRINKAGES, SHRINKAGES), key=error))

    def residuals(self, ratings: Ratings) -> NDArray[np.float64]:
        return ratings.stars - self.mean - self.users[ratings.users] - self.items[ratings.items]

    def stars(self, shopper: Shopper, rows: Rows) -> Values:
        rated, stars = rated_items(shopper.history, self._scales)
        bias = np.sum(stars - self.mean - self.items[rated]) / (len(rated) + self.shrinkage[0])
        return self.mean + bias + self.items[rows]
