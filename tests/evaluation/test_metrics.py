import math

import numpy as np
import pytest

from styletwins.evaluation.metrics import (
    Tally,
    calibration_terms,
    clustered_mean,
    correlation_terms,
    ndcg,
    nmae_normaliser,
)


@pytest.mark.parametrize("levels", [2, 5, 11])
def test_the_normaliser_is_the_error_of_uniform_guesses(levels):
    distances = np.abs(np.subtract.outer(range(levels), range(levels)))
    assert nmae_normaliser(levels) == pytest.approx(distances.mean())
    assert nmae_normaliser(5) == 1.6


def test_ndcg_on_a_worked_example():
    assert ndcg([7, 8, 9], {7, 9}) == pytest.approx((1 + 1 / 2) / (1 + 1 / math.log2(3)))
    assert ndcg([7, 8, 9], {1}) == 0
    assert ndcg(range(10), set(range(50))) == pytest.approx(1)


def test_calibration_errors_of_opposite_sign_do_not_cancel():
    chances = np.array([0.25] * 4 + [1.0] * 4)
    liked = np.array([1, 1, 0, 0, 1, 1, 1, 0], bool)
    assert calibration_terms(chances, liked).mean() == pytest.approx(0.25)


def test_correlation_terms_average_to_the_correlation():
    a, b = np.array([1.0, -1, 2, -2]), np.array([1.0, 0, 1, -2])
    assert correlation_terms(a, b).mean() == pytest.approx(np.corrcoef(a, b)[0, 1])
    assert not len(correlation_terms(a, np.zeros(4)))


def test_intervals_cover_the_truth_when_a_users_observations_are_alike():
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(80), 10)
    samples = (rng.normal(size=80)[users] + rng.normal(size=800) for _ in range(500))
    estimates = [clustered_mean(users, values) for values in samples]
    assert 0.92 < np.mean([abs(value) < margin for value, margin, _ in estimates]) < 0.98


def test_a_tally_pools_seeds_and_roots_squared_errors():
    tally = Tally()
    tally.add("rmse", [0], [1.0])
    tally.add("rmse", [1], [7.0])
    tally.add("nothing", [], [])
    tally.add_overall("coverage", 0.2)
    tally.add_overall("coverage", 0.4)
    assert tally.estimates() == {
        "rmse": pytest.approx((2, 1.96 * 3 / 4, 2)),
        "coverage": (pytest.approx(0.3), None, 2),
    }
