"""Neighbourhood methods on ratings less their user's mean."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from styletwins.evaluation.matrices import Ratings, rated_items
from styletwins.evaluation.model import Model, Shopper, Values
from styletwins.model.arrays import Rows
from styletwins.recommender.dataset import Dataset

NEIGHBOURS = 40
# A correlation over n shared items is discounted by n / (n + this).
PEARSON_SHRINKAGE = 50


class _Neighbourhood(Model):
    """r ≈ the user's mean + Σ s d / Σ s, over the nearest neighbours with similarity s > 0."""

    def __init__(self, dataset: Dataset, neighbours: int = NEIGHBOURS) -> None:
        ratings = Ratings.of(dataset)
        self._scales, self._neighbours = dataset.scales, neighbours
        self._mean = ratings.mean()
        self._by_user = ratings.centred()
        self._by_item = self._by_user.T.tocsr()

    def _centre(self, shopper: Shopper) -> tuple[float, Rows, Values]:
        """The user's mean, their rated items, and those ratings less the mean."""
        rated, stars = rated_items(shopper.history, self._scales)
        mean = float(stars.mean()) if len(rated) else self._mean
        return mean, rated, stars - mean

    def _nearest(self, similarities: Values) -> NDArray[np.intp]:
        alike = np.flatnonzero(similarities > 0)
        return alike[np.argsort(-similarities[alike], kind="stable")[: self._neighbours]]

    def _vote(self, similarities: Values, deviations: Values) -> float:
        nearest = self._nearest(similarities)
        return (
            float(np.average(deviations[nearest], weights=similarities[nearest]))
            if len(nearest)
            else 0
        )


class UserNeighbours(_Neighbourhood):
    """Neighbours are the most alike users who rated the item."""

    def __init__(self, dataset: Dataset, neighbours: int = NEIGHBOURS) -> None:
        super().__init__(dataset, neighbours)
        self._unit_by_item = normalize(self._by_user).T.tocsr()

    def stars(self, shopper: Shopper, rows: Rows) -> Values:
        mean, similarities = self._cosines(shopper)
        starts, users, deviations = self._by_item.indptr, self._by_item.indices, self._by_item.data
        spans = (slice(starts[row], starts[row + 1]) for row in rows)
        return mean + np.array([self._vote(similarities[users[s]], deviations[s]) for s in spans])

    def scores(self, shopper: Shopper) -> Values:
        """Σ s d over the nearest users. Undivided, so that one vote cannot top a list."""
        _, similarities = self._cosines(shopper)
        nearest = self._nearest(similarities)
        return similarities[nearest] @ self._by_user[nearest]

    def _cosines(self, shopper: Shopper) -> tuple[float, Values]:
        """The user's mean, and their cosines to all others up to a common factor."""
        mean, rated, deviations = self._centre(shopper)
        similarities = deviations @ self._unit_by_item[rated]
        if shopper.row is not None:
            similarities[shopper.row] = 0
        return mean, similarities


class ItemNeighbours(_Neighbourhood):
    """Neighbours are the most alike items that the user rated."""

    def __init__(self, dataset: Dataset, neighbours: int = NEIGHBOURS) -> None:
        super().__init__(dataset, neighbours)
        self._unit = normalize(self._by_item)

    def stars(self, shopper: Shopper, rows: Rows) -> Values:
        mean, rated, deviations = self._centre(shopper)
        cosines = (self._unit[rated] @ self._unit[rows].T).toarray().T
        return mean + np.array([self._vote(row, deviations) for row in cosines])

    def scores(self, shopper: Shopper) -> Values:
        """Σ s d over all the user's ratings, which needs no items × items matrix."""
        _, rated, deviations = self._centre(shopper)
        return self._unit @ (deviations @ self._unit[rated])


class Pearson(Model):
    """Twins by Pearson's correlation over the items that both users rated."""

    def __init__(self, dataset: Dataset) -> None:
        ratings = Ratings.of(dataset)
        self._dataset = dataset
        places = (ratings.items, ratings.users)
        self._by_item = sparse.csr_array((ratings.stars, places), ratings.shape[::-1])

    def similarities(self, user_row: int) -> Values:
        rated, stars = rated_items(self._dataset.history(user_row), self._dataset.scales)
        shared = self._by_item[rated]
        x, y = np.repeat(stars, np.diff(shared.indptr)), shared.data
        n, sx, sy, sxx, syy, sxy = (
            np.bincount(shared.indices, terms, self._dataset.n_users)
            for terms in (None, x, y, x * x, y * y, x * y)
        )
        spread = (n * sxx - sx * sx) * (n * syy - sy * sy)
        # Where either user's shared ratings are all the same, only rounding is left of `spread`.
        correlations = (n * sxy - sx * sy) / np.sqrt(np.where(spread > 1e-6, spread, np.inf))
        return correlations * n / (n + PEARSON_SHRINKAGE)
