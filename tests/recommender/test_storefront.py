"""Alerts, the sign-up quiz and reasons keep their promises on held-out events."""

from functools import cache

import numpy as np
import pytest
from scipy.linalg import block_diag

from benchmarks.storefront_quality import measure
from styletwins.domain.events import Kind
from styletwins.recommender.alerts import fit_rule
from styletwins.recommender.dataset import Dataset
from tests.recommender.planted import (
    LATER,
    NOTHING,
    SCALES,
    Shop,
    events_on,
    everything,
    history_of,
    recommender_of,
)


def lopsided_dataset():
    """A planted shop with ten bestsellers, which say nothing of a user's style, and a series.

    Its collectors take most of that series and nothing else, so they are easy to foresee.
    """
    shop, rng = Shop(described=False), np.random.default_rng(0)
    dataset, n_collectors, n_series = shop.dataset(), 150, 5
    chances = block_diag(np.full((shop.users, 10), 0.4), np.full((n_collectors, n_series), 0.8))
    owners, items = np.nonzero(rng.random(chances.shape) < chances)
    extras = events_on(shop.items + items, at=rng.integers(LATER, size=len(items)))
    return Dataset.of(
        np.concatenate([dataset.events, extras], dtype=extras.dtype),
        np.concatenate([dataset.owners(), owners], dtype=np.int32),
        SCALES,
        [shop.item(row) for row in range(shop.items + chances.shape[1])],
        [{}] * len(chances),
    )


@cache
def figures():
    measured = measure(lopsided_dataset())
    return {name: estimate.value for name, estimate in measured.items()}


def test_alerts_are_twice_as_precise_as_the_top_ten_and_reach_some_users():
    assert figures()["alert_precision"] >= 2 * figures()["top_precision"] > 0
    assert 0.02 < figures()["alerted"] < 0.9


def test_the_quiz_gives_better_lists_than_popular_questions():
    assert figures()["quiz_ndcg"] > 1.5 * figures()["popular_ndcg"] > 0


def test_the_first_reason_matters_more_than_a_random_event():
    assert figures()["named_drop"] > 3 * abs(figures()["random_drop"])
    assert figures()["named_wins"] > 0.8


@pytest.mark.parametrize("kind", [Kind.RATING, Kind.PURCHASE])
def test_reasons_name_liked_items_of_the_same_style(kind):
    shop = Shop() if kind == Kind.RATING else Shop(rated=False, described=False)
    history = history_of(events_on([0, 6, 1, 7], kind), events_on([2], Kind.DISMISS))
    rows = np.array([12, 13, 14])
    first, second, third = recommender_of(shop).explain(history, SCALES, {}, rows)
    assert {item for item, _ in first[:2]} == {0, 6}
    assert {item for item, _ in second[:2]} == {1, 7}
    assert 2 not in dict(third)


def test_a_middling_rating_is_a_reason_only_for_want_of_a_liked_item():
    recommender, middling = recommender_of(Shop()), events_on([6], level=2)
    for history, reason in ((middling, 6), (history_of(events_on([0], at=1), middling), 0)):
        assert [*dict(recommender.explain(history, SCALES, {}, np.array([12]))[0])] == [reason]


def test_a_sparse_shop_with_few_hits_still_alerts_on_its_surest_entries():
    cases = np.column_stack([np.linspace(-4, -6, 2000), np.ones((2000, 2))]).astype(np.float32)
    passed = cases @ fit_rule(cases, np.arange(2000) % 200 == 0) >= 0
    assert passed[:40].all()
    assert not passed[100:].any()


def test_a_stranger_gets_no_alert():
    recommender = recommender_of(Shop())
    assert not len(recommender.alerts(None, everything(recommender), NOTHING, 10)[0])
