"""Squared-loss factorization, r ≈ biases + p·q, by two optimisers.

Ratings are normalised by taking the plain biases away. The number of sweeps is the one with
the lowest error on a validation cut; it is zero where factors only add noise.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeAlias

import numpy as np
from numba import njit

from styletwins.evaluation.matrices import Ratings, rated_items
from styletwins.evaluation.methods.biases import Biases
from styletwins.evaluation.model import Model, Shopper, Values
from styletwins.model.arrays import Rows
from styletwins.recommender.dataset import Dataset

RANK = 24
MAX_SWEEPS = 60
PATIENCE = 3
RIDGE = 14.0  # for each vector, in coordinate descent and in folding in
LEARNING_RATE = 0.02
DECAY = 0.06  # for each rating, in gradient descent

# Changes user vectors p and item vectors q in place, and yields after each sweep.
Optimiser: TypeAlias = Callable[[Ratings, Values, Values], Iterator[None]]


def coordinate_descent(
    targets: Ratings, p: Values, q: Values, ridge: float = RIDGE
) -> Iterator[None]:
    """Minimise Σ (r − p·q)² + ridge (|P|² + |Q|²) exactly, one coordinate at a time."""
    residuals = targets.stars - _products(targets.users, targets.items, p, q)
    while True:
        for factor in range(p.shape[1]):
            p_column, q_column = p[:, factor].copy(), q[:, factor].copy()
            _solve_column(targets.users, targets.items, residuals, p_column, q_column, ridge)
            _solve_column(targets.items, targets.users, residuals, q_column, p_column, ridge)
            p[:, factor], q[:, factor] = p_column, q_column
        yield


def gradient_descent(
    targets: Ratings, p: Values, q: Values, rate: float = LEARNING_RATE, decay: float = DECAY
) -> Iterator[None]:
    """Step down (r − p·q)²/2 + decay (|p|² + |q|²)/2 for each rating, in random order."""
    shuffled = targets.take(np.random.default_rng(0).permutation(len(targets.stars)))
    while True:
        _descend(shuffled.users, shuffled.items, shuffled.stars, p, q, rate, decay)
        yield


class Factorization(Model):
    def __init__(self, dataset: Dataset, optimiser: Optimiser) -> None:
        ratings = Ratings.of(dataset)
        self._scales = dataset.scales
        self._biases = Biases.tuned(ratings, dataset.scales)
        self.sweeps = self._best_sweeps(ratings, optimiser)
        self._p, self._q, sweeps = _start(ratings, self._biases, optimiser)
        for _ in islice(sweeps, self.sweeps):
            pass
        if not self.sweeps:
            self._q[:] = 0

    def stars(self, shopper: Shopper, rows: Rows) -> Values:
        return self._biases.stars(shopper, rows) + self._q[rows] @ self._vector(shopper)

    def scores(self, shopper: Shopper) -> Values:
        return self._biases.items + self._q @ self._vector(shopper)

    def _vector(self, shopper: Shopper) -> Values:
        if shopper.row is not None:
            return self._p[shopper.row]
        rated, stars = rated_items(shopper.history, self._scales)
        q, targets = self._q[rated], stars - self._biases.stars(shopper, rated)
        return np.linalg.solve(q.T @ q + RIDGE * np.eye(RANK), targets @ q)

    def _best_sweeps(self, ratings: Ratings, optimiser: Optimiser) -> int:
        fitted, held = ratings.validation_cut()
        biases = Biases(fitted, self._scales, self._biases.shrinkage)
        p, q, sweeps = _start(fitted, biases, optimiser)
        targets = biases.residuals(held)
        errors = [np.sum(targets**2)]
        for _ in islice(sweeps, MAX_SWEEPS):
            errors.append(np.sum((targets - _products(held.users, held.items, p, q)) ** 2))
            # The random start itself adds error, so patience is counted among the sweeps.
            if len(errors) - 2 - np.argmin(errors[1:]) >= PATIENCE:
                break
        return int(np.argmin(errors))


def _start(
    ratings: Ratings, biases: Biases, optimiser: Optimiser
) -> tuple[Values, Values, Iterator[None]]:
    p = np.zeros((ratings.shape[0], RANK))
    q = np.random.default_rng(0).normal(0, 0.1, (ratings.shape[1], RANK))
    q[np.bincount(ratings.items, minlength=len(q)) == 0] = 0
    return p, q, optimiser(replace(ratings, stars=biases.residuals(ratings)), p, q)


@njit(cache=True)
def _products(users: Rows, items: Rows, p: Values, q: Values) -> Values:
    products = np.zeros(len(users))
    for n in range(len(users)):
        for factor in range(p.shape[1]):
            products[n] += p[users[n], factor] * q[items[n], factor]
    return products


@njit(cache=True)
def _solve_column(
    rows: Rows, others: Rows, residuals: Values, free: Values, fixed: Values, ridge: float
) -> None:
    """Move each entry of `free` to its optimum, and keep `residuals` true."""
    slopes, curvatures = -ridge * free, np.full(len(free), ridge)
    for n in range(len(rows)):
        slopes[rows[n]] += residuals[n] * fixed[others[n]]
        curvatures[rows[n]] += fixed[others[n]] ** 2
    steps = slopes / curvatures
    free += steps
    for n in range(len(rows)):
        residuals[n] -= steps[rows[n]] * fixed[others[n]]


@njit(cache=True)
def _descend(
    users: Rows, items: Rows, targets: Values, p: Values, q: Values, rate: float, decay: float
) -> None:
    for n in range(len(users)):
        user, item, error = p[users[n]], q[items[n]], targets[n]
        for factor in range(len(user)):
            error -= user[factor] * item[factor]
        for factor in range(len(user)):
            before = user[factor]
            user[factor] += rate * (error * item[factor] - decay * before)
            item[factor] += rate * (error * before - decay * item[factor])
