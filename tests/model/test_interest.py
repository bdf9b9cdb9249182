"""The interest part's weights, samples and gradients."""

import numpy as np
import pytest

from styletwins.model.interest import kernels
from styletwins.model.interest.context import weigh
from styletwins.model.interest.fitting import loss_and_slopes
from styletwins.model.interest.kernels import CUT, END, FIRST, USER, Batch
from styletwins.model.interest.layout import LONG, N_HABITS, PUSH, SHORT
from styletwins.model.interest.negatives import Negatives

N_ITEMS, N_USERS, PER_USER, WIDTH, N_ATTRIBUTES = 30, 6, 9, 4, 3
STARTS = PER_USER * np.arange(N_USERS + 1)


def histories(rng):
    """Items, times with ties, and pulls of either sign."""
    items = np.concatenate([rng.permutation(N_ITEMS)[:PER_USER] for _ in range(N_USERS)])
    at = np.sort(rng.integers(1, 7, (N_USERS, PER_USER))).ravel()
    pulls = rng.choice([-1, 0.4, 1, 1], len(items))
    return items.astype(np.int32), at, pulls.astype(np.float32)


@pytest.mark.parametrize("varied", ["table", "biases", "mixing"])
def test_slopes_match_finite_differences(varied):
    rng = np.random.default_rng(0)
    touches = histories(rng)
    spans = kernels.draw_spans(*touches, STARTS, STARTS[1:], 0.5, 0)
    negatives, log_weights = Negatives(np.arange(1.0, N_ITEMS + 1), 15).draw(rng)
    batch = Batch(*kernels.gather(*touches, spans, negatives, np.full(N_ITEMS, -1, np.int32)))

    def normal(*shape):
        return 0.5 * rng.standard_normal(shape, np.float32)

    point = {
        "table": normal(len(batch.rows), WIDTH),
        "biases": normal(len(batch.rows)),
        "mixing": normal(2 * WIDTH + N_HABITS + N_ATTRIBUTES, WIDTH),
    }
    fixed = {
        "user_features": normal(len(spans), N_ATTRIBUTES),
        "log_weights": log_weights,
        "kept": rng.choice(np.float32([0, 1.25, 1.25]), (len(spans), 2 * WIDTH)),
    }

    def loss_after(place, step):
        moved = point[varied].copy()
        moved[place] += step
        return loss_and_slopes(batch, **point | {varied: moved}, **fixed)[0]

    slopes = getattr(loss_and_slopes(batch, **point, **fixed)[1], varied)
    measured = [
        (loss_after(p, 0.01) - loss_after(p, -0.01)) / 0.02 for p in np.ndindex(slopes.shape)
    ]
    assert np.abs(slopes).mean() > 0.1
    np.testing.assert_allclose(slopes.ravel(), measured, atol=2e-3, rtol=2e-3)


def test_spans_stay_within_what_is_known_of_their_user():
    items, at, pulls = histories(np.random.default_rng(1))
    before, ends = set(zip(items, at, pulls, strict=True)), STARTS[1:] - 2
    held = items[ends].copy()
    spans = kernels.draw_spans(items, at, pulls, STARTS, ends, 1.0, 0)
    assert set(spans[:, USER]) == set(range(N_USERS))
    assert (spans[:, FIRST] == STARTS[spans[:, USER]]).all()
    assert ((spans[:, FIRST] <= spans[:, CUT]) & (spans[:, CUT] < spans[:, END])).all()
    assert (spans[:, END] <= ends[spans[:, USER]]).all()
    assert set(zip(items, at, pulls, strict=True)) == before
    assert (items[ends] == held).all()


def test_newer_touches_weigh_more_and_simultaneous_ones_the_same():
    weights, _ = weigh(np.array([1, 2, 2, 3, 4]), np.float32([1, 1, 1, 1, -1]))
    for oldest, first, second, newest, disliked in weights[[SHORT, LONG]]:
        assert disliked == 0 < oldest < first == second < newest
    assert np.flatnonzero(weights[PUSH]).tolist() == [4]


def test_weighted_negatives_stand_for_every_item_once():
    rng, totals = np.random.default_rng(0), np.zeros(50)
    negatives = Negatives(np.arange(1.0, 51) ** 2, 25)
    for _ in range(4000):
        rows, log_weights = negatives.draw(rng)
        totals[rows] += np.exp(log_weights) / 4000
    np.testing.assert_allclose(totals[8:], 1, atol=0.15)
