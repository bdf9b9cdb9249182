import numpy as np
import pytest

from styletwins.recommender.selection import select


@pytest.mark.parametrize("k", [0, 1, 7, 60, 10**9])
def test_it_equals_a_stable_sort_of_the_allowed_rows(k):
    rng = np.random.default_rng(k)
    scores = rng.integers(5, size=100).astype(np.float32)
    scores[rng.integers(100, size=10)] = -np.inf
    eligible, exclude = rng.random(90) < 0.8, rng.integers(-3, 120, size=30)
    allowed = np.setdiff1d(np.flatnonzero(eligible), exclude)
    expected = allowed[np.argsort(-scores[allowed], kind="stable")][:k]

    rows, best = select(scores, eligible, exclude, k)

    assert rows.tolist() == expected.tolist()
    assert best.tolist() == scores[expected].tolist()


def test_a_score_that_is_no_number_comes_last():
    rows, _ = select(np.array([np.nan, 1, 2]), np.ones(3, bool), np.empty(0, int), 3)
    assert rows.tolist() == [2, 1, 0]
