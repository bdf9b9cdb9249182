"""Non-negative factorization of who likes what, under KL divergence.

With V the 0/1 matrix of users by items, and x_ui = w_u · h_i, the fit lowers

    D = Σ_all x_ui − Σ_liked (1 + log x_ui)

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
    """User u likes the items `rows[starts[u] : starts[u + 1]]`, each named once."""

    starts: NDArray[np.int64]
    rows: NDArray[np.int32]

    @property
    def n_users(self) -> int:
        return len(self.starts) - 1

    def every(self, step: int) -> "Likes":
        """The likes of every `step`-th user."""
        lengths = np.diff(self.starts)
        kept = np.repeat(np.arange(self.n_users) % step == 0, lengths)
        return Likes(np.append(0, np.cumsum(lengths[::step])), self.rows[kept])


def factorize(likes: Likes, users: Factors, items: Factors, sweeps: int, settle: int = 0) -> None:
    """Improve `users` (n_users, k) and `items` (n_items, k) in place.

    `settle` updates of the users alone come first, so that items that already mean something
    are not pulled towards users that do not yet.
    """
    counts = np.bincount(likes.rows, minlength=len(items)).astype(np.float32)
    pulls = np.empty_like(items)
    for sweep in range(sweeps):
        _sweep(likes.starts, likes.rows, counts, users, items, pulls, 1 + settle * (sweep == 0))


def divergence(likes: Likes, users: Factors, items: Factors) -> float:
    """Return D."""
    total = users.sum(0, dtype=np.float64) @ items.sum(0, dtype=np.float64)
    for user, rows in zip(users, np.split(likes.rows, likes.starts[1:-1]), strict=True):
        total -= np.log(items[rows] @ user, dtype=np.float64).sum()
    return float(total - len(likes.rows))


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
                inverses[j] = _ONE / x
            if step == user_steps:
                break
            pull[:] = 0
            for j in range(len(liked)):
                row, inverse = np.uint32(liked[j]), inverses[j]
                for k in range(width):
                    pull[k] += inverse * items[row, k]
            _update(user, pull, totals, np.float32(len(liked)))
        for j in range(len(liked)):
            row, inverse = np.uint32(liked[j]), inverses[j]
            for k in range(width):
                pulls[row, k] += inverse * user[k]
        for k in range(width):
            user_totals[k] += user[k]

    totals = user_totals.astype(np.float32)
    for i in range(len(items)):
        _update(items[i], pulls[i], totals, counts[i])
