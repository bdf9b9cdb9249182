"""Non-negative factorization of who likes what, under KL divergence.

With x_ui = w_u · h_i, and v_u the weight of each of user u's likes (1 for most), the fit lowers

    D = Σ_all x_ui − Σ_liked v_u (1 + log(x_ui / v_u))

by the multiplicative updates of Lee and Seung (NIPS 2000). Their bound on D, as a function of
the factor t that one entry is multiplied by, is proportional to t − r log t, and they take its
minimum t = r. We step further, to where the bound is still below its value at t = 1: see
`_stretched`. So D never rises, and falls in about half as many sweeps.
"""

from typing import NamedTuple, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

Factors: TypeAlias = NDArray[np.float32]

# Keeps entries able to grow again, and their products clear of slow subnormal numbers.
FLOOR = np.float32(1e-9)
# Any value from 1, the plain update, to 2 is safe.
STRETCH = np.float32(1.9)
_ONE = np.float32(1)


class Likes(NamedTuple):
    """User u likes the items `rows[starts[u] : starts[u + 1]]`, each named once.

    The likes of a user who has more than `heaviest` weigh only that much together.
    """

    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    heaviest: float = np.inf

    @property
    def n_users(self) -> int:
        return len(self.starts) - 1

    def weights(self) -> Factors:
        """Each user's v_u."""
        lengths = np.maximum(np.diff(self.starts), 1)
        return np.minimum(1, self.heaviest / lengths).astype(np.float32)

    def among(self, wanted: NDArray[np.bool_]) -> "Likes":
        """The likes of the items that are `wanted`, by item row."""
        kept = wanted[self.rows]
        return Likes(np.append(0, np.cumsum(kept))[self.starts], self.rows[kept], self.heaviest)

    def every(self, step: int) -> "Likes":
        """The likes of every `step`-th user."""
        lengths = np.diff(self.starts)
        kept = np.repeat(np.arange(self.n_users) % step == 0, lengths)
        return Likes(np.append(0, np.cumsum(lengths[::step])), self.rows[kept], self.heaviest)


def factorize(likes: Likes, users: Factors, items: Factors, sweeps: int, settle: int = 0) -> None:
    """Improve `users` (n_users, k) and `items` (n_items, k) in place.

    `settle` updates of the users alone come first, so that items that already mean something
    are not pulled towards users that do not yet.
    """
    weights = likes.weights()
    by_like = np.repeat(weights, np.diff(likes.starts))
    counts = np.bincount(likes.rows, by_like, len(items)).astype(np.float32)
    pulls = np.empty_like(items)
    for sweep in range(sweeps):
        user_steps = 1 + settle * (sweep == 0)
        _sweep(likes.starts, likes.rows, weights, counts, users, items, pulls, user_steps)


def divergence(likes: Likes, users: Factors, items: Factors) -> float:
    """Return D."""
    total = users.sum(0, dtype=np.float64) @ items.sum(0, dtype=np.float64)
    liked = np.split(likes.rows, likes.starts[1:-1])
    for user, rows, weight in zip(users, liked, likes.weights(), strict=True):
        total -= weight * (1 + np.log(items[rows] @ user / weight, dtype=np.float64)).sum()
    return float(total)


@numba.njit(inline="always")
def _stretched(r: np.float32) -> np.float32:
    """A factor t beyond r with t − r log t ≤ 1, since |log t| ≥ 2 |t − 1| / (t + 1)."""
    return _ONE + STRETCH * (r - _ONE) if r > _ONE else r / (r + STRETCH * (_ONE - r))


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _update(vector: Factors, pull: Factors, totals: Factors, count: np.float32) -> None:
    """Multiply a row by its factors, then by the scalar that minimises D: Σ x = its likes."""
    expected = FLOOR
    for k in range(len(vector)):
        vector[k] *= _stretched(pull[k] / totals[k])
        expected += vector[k] * totals[k]
    for k in range(len(vector)):
        vector[k] = max(vector[k] * (count / expected), FLOOR)


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _sweep(
    starts: NDArray[np.int64],
    rows: NDArray[np.int32],
    weights: Factors,
    counts: Factors,
    users: Factors,
    items: Factors,
    pulls: Factors,
    user_steps: int,
) -> None:
    """Update every user, then every item, visiting each user's items while they are in cache."""
    width = items.shape[1]
    item_totals = np.zeros(width)
    for i in range(len(items)):
        for k in range(width):
            item_totals[k] += items[i, k]
            pulls[i, k] = 0
    totals = item_totals.astype(np.float32)
    user_totals = np.zeros(width)
    pull = np.empty(width, np.float32)
    inverses = np.empty(len(items), np.float32)

    for u in range(len(users)):
        user, liked = users[u], rows[starts[u] : starts[u + 1]]
        for step in range(user_steps + 1):
            for j in range(len(liked)):
                row, x = np.uint32(liked[j]), np.float32(0)
                for k in range(width):
                    x += user[k] * items[row, k]
                inverses[j] = weights[u] / x
            if step == user_steps:
                break
            pull[:] = 0
            for j in range(len(liked)):
                row, inverse = np.uint32(liked[j]), inverses[j]
                for k in range(width):
                    pull[k] += inverse * items[row, k]
            _update(user, pull, totals, weights[u] * np.float32(len(liked)))
        for j in range(len(liked)):
            row, inverse = np.uint32(liked[j]), inverses[j]
            for k in range(width):
                pulls[row, k] += inverse * user[k]
        for k in range(width):
            user_totals[k] += user[k]

    totals = user_totals.astype(np.float32)
    for i in range(len(items)):
        _update(items[i], pulls[i], totals, counts[i])
