"""Fitting the blend, and the counts that it weighs."""

import numpy as np

from styletwins.model import blend
from styletwins.model.blend_fitting import Choices, fit_blend
from styletwins.model.counts import RecentCounts, count_touches
from styletwins.model.touches import Touches

CANDIDATES = 12


def choices_under(weights, n, rng):
    terms = rng.standard_normal((n, len(weights), CANDIDATES), np.float32)
    chosen = np.argmax(weights @ terms + rng.gumbel(size=(n, CANDIDATES)), axis=1)
    order = (chosen[:, None] + np.arange(CANDIDATES)) % CANDIDATES
    terms = np.take_along_axis(terms, order[:, None], axis=2)
    return Choices(terms, np.zeros((n, CANDIDATES), np.float32))


def test_planted_weights_are_recovered_in_each_stage():
    rng = np.random.default_rng(0)
    planted = np.maximum(rng.uniform(0, 1, blend.DEFAULTS.shape), blend.LEAST)
    fitted = fit_blend([choices_under(weights, 3000, rng) for weights in planted])
    np.testing.assert_allclose(fitted, planted, atol=0.15)


def test_a_term_that_settles_the_head_weighs_more_than_it_does_overall():
    rng, (n, width) = np.random.default_rng(0), (1500, 300)
    terms = np.zeros((n, len(blend.TERMS), width), np.float32)
    terms[:, [0, blend.BY_NEIGHBOURS]] = rng.standard_normal((n, 2, width), np.float32)
    # The first term counts only up to a point, so it says nothing about the order of the head.
    utilities = 3 * np.minimum(terms[:, 0], 0) + 0.5 * terms[:, blend.BY_NEIGHBOURS]
    chosen = np.argmax(utilities + rng.gumbel(size=(n, width)), axis=1)
    order = (chosen[:, None] + np.arange(width)) % width
    choices = Choices(np.take_along_axis(terms, order[:, None], 2), np.zeros((n, width), "f4"))
    none = Choices(choices.terms[:0], choices.log_weights[:0])
    fitted = fit_blend([none] * (blend.N_STAGES - 1) + [choices])
    assert fitted[-1, blend.BY_NEIGHBOURS] > 0.65


def test_perverse_choices_cannot_break_the_bounds():
    rng = np.random.default_rng(0)
    fitted = fit_blend([choices_under(-np.ones_like(row), 500, rng) for row in blend.DEFAULTS])
    bounded = np.isfinite(blend.LEAST)
    bounded[:, blend.BY_LIKED] = False  # it is weighed again, against the rest
    np.testing.assert_allclose(fitted[bounded], blend.LEAST[bounded], atol=0.02)
    assert (fitted >= blend.LEAST).all()


def test_no_choices_give_the_defaults():
    none = choices_under(blend.DEFAULTS[0], 0, np.random.default_rng(0))
    np.testing.assert_array_equal(fit_blend([none] * blend.N_STAGES), blend.DEFAULTS)


def test_imported_and_live_touches_count_alike():
    rng = np.random.default_rng(0)
    items = rng.integers(20, size=3000).astype(np.int32)
    touches = Touches(items, np.arange(3000), rng.choice(np.float32([-1, 1, 1]), 3000))
    imported = RecentCounts(count_touches(touches, 20), 20)
    live = RecentCounts(count_touches(touches.take(touches.at < 1000), 20), 20)
    live.add(items[1000:], touches.pulls[1000:])
    # Live counts decay once a tick, which is a quarter of the shortest half-life.
    np.testing.assert_allclose(live.features(slice(20)), imported.features(slice(20)), atol=0.15)
    assert live.all_time.tolist() == np.bincount(items[touches.pulls > 0]).tolist()
