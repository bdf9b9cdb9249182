"""The kernels against a plain statement of the objective."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize

from styletwins.model.arrays import unit_rows
from styletwins.model.mmmf.labels import LABEL, SIGNAL
from styletwins.model.mmmf.ladders import Ladders
from styletwins.model.mmmf.layout import BIAS, EVIDENCE, FACTORS, WIDTH
from styletwins.model.mmmf.nearby import nearby_surprise
from styletwins.model.mmmf.newton import solve_rows
from tests.model.taste_shops import SCALES, STARS

LADDERS = Ladders({STARS: [5, 10, 30, 35, 20]}).table(SCALES)
USER_WIDTH = WIDTH + STARS.levels - 1


class Problem:
    """One row with ratings on three scales and signals, against uncertain partners."""

    def __init__(self, width, n, seed=0):
        rng = np.random.default_rng(seed)
        self.partners = 0.25 * rng.standard_normal((n, WIDTH + USER_WIDTH - width), np.float32)
        self.partners[:, EVIDENCE] = rng.integers(30, size=n)
        self.labels = np.zeros(n, LABEL)
        self.labels["partner"], self.labels["weight"] = rng.permutation(n), rng.uniform(0.2, 1, n)
        self.labels["ladder"] = rng.integers(len(LADDERS), size=n)
        self.labels["level"] = rng.integers(LADDERS["size"][self.labels["ladder"]] + 1)
        self.doubt = rng.uniform(0, 0.03, (2, WIDTH)).astype(np.float32)
        self.mean = np.zeros(width, np.float32)
        self.mean[:EVIDENCE] = 0.2 * rng.normal(size=EVIDENCE)
        self.variances = rng.uniform(0.05, 0.5, width).astype(np.float32)
        self.variances[EVIDENCE] = self.doubt[0, EVIDENCE] = 0
        self.free = self.variances > 0

    def losses(self, row, nudge=0.0):
        losses = []
        for label in self.labels:
            partner, ladder = self.partners[label["partner"]], LADDERS[label["ladder"]]
            size, score = ladder["size"], row[:BIAS] @ partner[:BIAS] + nudge
            cuts = ladder["cuts"][:size].astype(np.float64)
            if label["ladder"] != SIGNAL:
                score += row[BIAS] + partner[BIAS]
                cuts += (row if len(row) > WIDTH else partner)[WIDTH + ladder["knots"][:size]]
            z = np.where(np.arange(size) >= label["level"], 1, -1) * (cuts - score)
            hinges = np.where(z <= 0, 0.5 - z, np.maximum(1 - z, 0) ** 2 / 2)
            losses.append(label["weight"] * ladder["weight"] * hinges.sum())
        return np.array(losses)

    def objective(self, row):
        evidence = self.partners[self.labels["partner"], EVIDENCE, None]
        blur = self.labels["weight"] @ (self.doubt[0] / (1 + evidence * self.doubt[1]))
        prior = ((row - self.mean)[self.free] ** 2 / self.variances[self.free]).sum()
        return self.losses(row).sum() + (prior + blur[:BIAS] @ row[:BIAS] ** 2) / 2

    def solve(self, start, steps, iterations=8):
        rows, starts = np.array([start], np.float32), np.array([0, len(self.labels)])
        prior = self.mean[None, :WIDTH].copy(), self.variances[None]
        slopes, curvatures = solve_rows(
            self.labels, starts, LADDERS, self.partners, self.doubt, *prior, rows, steps, iterations
        )
        return rows[0].astype(np.float64), slopes, curvatures


each_side = pytest.mark.parametrize("width", [USER_WIDTH, WIDTH], ids=["user", "item"])


@each_side
def test_derivatives_match_finite_differences(width):
    problem = Problem(width, 40)
    row, slopes, curvatures = problem.solve(problem.mean, steps=0)
    by_score = (problem.losses(row, 1e-6) - problem.losses(row, -1e-6)) / 2e-6
    assert slopes == pytest.approx(by_score, abs=1e-4)
    middle = problem.objective(row)
    for column in np.flatnonzero(problem.free):
        nudge = 1e-4 * np.eye(width)[column]
        bend = (problem.objective(row + nudge) - 2 * middle + problem.objective(row - nudge)) / 1e-8
        assert curvatures[column] + 1 / problem.variances[column] == pytest.approx(bend, rel=0.01)


@each_side
def test_the_first_iteration_follows_the_finite_difference_gradient(width):
    problem = Problem(width, 40)
    start, _, curvatures = problem.solve(problem.mean, steps=0)
    step = (problem.solve(start, steps=1, iterations=1)[0] - start)[problem.free]
    direction = step * (curvatures[problem.free] + 1 / problem.variances[problem.free])
    downhill = -approx_fprime(start, problem.objective, 1e-6)[problem.free]
    assert direction / np.linalg.norm(direction) == pytest.approx(
        downhill / np.linalg.norm(downhill), abs=1e-3
    )


@each_side
@pytest.mark.parametrize("n", [1, 6, 40])
def test_the_solve_reaches_scipys_optimum(width, n):
    problem = Problem(width, n, seed=n)
    row, _, _ = problem.solve(problem.mean, steps=12)
    best = minimize(problem.objective, problem.mean.astype(np.float64), method="L-BFGS-B")
    assert problem.objective(row) == pytest.approx(best.fun, abs=1e-4)
    assert row[problem.free] == pytest.approx(best.x[problem.free], abs=5e-3)
    assert row[EVIDENCE] == pytest.approx(problem.labels["weight"].sum())


@each_side
def test_steps_never_raise_the_objective_even_from_far_away(width):
    problem = Problem(width, 40)
    problem.variances *= 200
    start = np.where(problem.free, 8.0, 0)
    costs = [problem.objective(problem.solve(start, steps)[0]) for steps in range(8)]
    assert np.all(np.diff(costs) <= 1e-3)
    assert costs[-1] < costs[0] / 5


def test_a_column_of_no_variance_stays_as_it_is():
    problem = Problem(USER_WIDTH, 20)
    problem.variances[3] = 0
    row, _, _ = problem.solve(problem.mean, steps=12)
    assert row[3] == problem.mean[3]
    assert row[4] != problem.mean[4]


def test_nearby_surprise_follows_its_formula_for_each_user():
    problem = Problem(USER_WIDTH, 40)
    problem.labels["weight"][5] = problem.partners[problem.labels["partner"][6]] = 0
    labels, items, user = problem.labels, problem.partners, problem.mean.astype(np.float64)
    starts, asked_starts = np.array([0, 25, 25, 40]), np.array([0, 20, 22, 40])
    asked = items[labels["partner"]] + np.float32(0.1)
    users = np.tile(problem.mean, (3, 1))
    found = nearby_surprise(labels, starts, LADDERS, users, items, asked, asked_starts)

    slopes = (problem.losses(user, 1e-6) - problem.losses(user, -1e-6)) / 2e-6
    cosines = unit_rows(asked[:, :FACTORS]) @ unit_rows(items[labels["partner"], :FACTORS]).T
    askers, owners = (np.arange(3).repeat(np.diff(s)) for s in (asked_starts, starts))
    counted = (askers[:, None] == owners) & (labels["ladder"] != SIGNAL) & (labels["weight"] > 0)
    likeness = counted * np.maximum(cosines, 0) ** 8
    assert found == pytest.approx(likeness @ -slopes / (likeness.sum(axis=1) + 1), abs=1e-4)
    assert np.abs(found).max() > 0.1
