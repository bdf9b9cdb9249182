"""Peers that make lists: implicit's ALS, and EASE (Steck, 2019)."""

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy import linalg, sparse

from styletwins.domain.events import Events
from styletwins.evaluation.methods.counts import popularity
from styletwins.evaluation.model import Model, Shopper, Values
from styletwins.evaluation.signals import opinion
from styletwins.recommender.dataset import Dataset

# EASE costs the cube of this; items rarer than these seldom reach a top ten.
EASE_ITEMS = 5_000


class _FoldIn(Model):
    """Scores a user from their history as it is now, and a stranger by popularity.

    A liked event weighs 1, and any other weighs `unliked`.
    """

    def __init__(self, dataset: Dataset, unliked: float) -> None:
        self._dataset, self._unliked = dataset, unliked
        self._popular = popularity(dataset)

    def personal_scores(self, touches: sparse.csr_matrix, user_row: int | None) -> Values:
        raise NotImplementedError

    def record(self, events: Events) -> None:
        self._popular.record(events)

    def scores(self, shopper: Shopper) -> Values:
        if len(shopper.history):
            touches = self._matrix(shopper.history, np.array([0, len(shopper.history)]))
            scores = self.personal_scores(touches, shopper.row)
            if scores.any():
                return scores
        return self._popular.scores(shopper)

    def _matrix(self, events: Events, starts: np.ndarray) -> sparse.csr_matrix:
        weights = np.where(opinion(events, self._dataset.scales) > 0, 1, self._unliked)
        matrix = sparse.csr_matrix(
            (weights.astype(np.float32), events["item"].copy(), starts.copy()),
            (len(starts) - 1, self._dataset.n_items),
        )
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return matrix


class ImplicitAls(_FoldIn):
    def __init__(
        self, dataset: Dataset, regularization: float, alpha: float, factors: int, unliked: float
    ) -> None:
        super().__init__(dataset, unliked)
        self._als = AlternatingLeastSquares(
            factors, regularization, alpha, iterations=15, num_threads=1, random_state=0
        )
        self._als.fit(self._matrix(dataset.events, dataset.starts), show_progress=False)

    def personal_scores(self, touches: sparse.csr_matrix, user_row: int | None) -> Values:
        if user_row is None:
            return self._als.item_factors @ self._als.recalculate_user(0, touches)
        return self._als.item_factors @ self._als.user_factors[user_row]


class Ease(_FoldIn):
    """B = I − P / diag(P), where P = (XᵀX + λI)⁻¹."""

    def __init__(self, dataset: Dataset, regularization: float, unliked: float) -> None:
        super().__init__(dataset, unliked)
        counts = self._popular.counts
        self._items = np.argsort(-counts, kind="stable")[: min(EASE_ITEMS, np.sum(counts > 0))]
        self._places = np.full(dataset.n_items, -1)
        self._places[self._items] = np.arange(len(self._items))
        touches = self._matrix(dataset.events, dataset.starts)[:, self._items]
        gram = (touches.T @ touches).toarray()
        gram[np.diag_indices_from(gram)] += regularization
        inverse = linalg.inv(gram, overwrite_a=True, assume_a="pos")
        self._weights = np.ascontiguousarray(inverse / -np.diag(inverse))
        np.fill_diagonal(self._weights, 0)

    def personal_scores(self, touches: sparse.csr_matrix, user_row: int | None) -> Values:
        places = self._places[touches.indices]
        scores = np.zeros(len(self._places), np.float32)
        scores[self._items] = touches.data[places >= 0] @ self._weights[places[places >= 0]]
        return scores
