"""What every recommender promises, whatever it was trained on."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest

from styletwins.domain.errors import BrokenModelError
from styletwins.domain.events import NO_EVENTS, Kind
from styletwins.domain.scales import Scale
from styletwins.model.arrays import as_stored
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.recommender import Recommender
from styletwins.recommender.training import train
from styletwins.recommender.untrained import untrained
from tests.recommender.planted import (
    NOTHING,
    SCALES,
    Shop,
    events_on,
    everything,
    history_of,
    recommender_of,
    snapshot_of,
)


def bare(events, owners, n_items, n_users):
    items = [{"id": str(row)} for row in range(n_items)]
    return Dataset.of(events, np.array(owners, np.int32), SCALES, items, [{}] * n_users)


DATASETS = {
    "empty": lambda: bare(NO_EVENTS, [], 0, 0),
    "no events": lambda: bare(NO_EVENTS, [], 5, 2),
    "one event": lambda: bare(events_on([0]), [0], 1, 1),
    "one user": lambda: bare(events_on(range(1500), at=np.arange(1500)), [0] * 1500, 1500, 1),
    "one item": lambda: bare(events_on([0] * 1500), range(1500), 1, 1500),
    "all fives": lambda: bare(events_on(np.arange(60) % 7), np.arange(60) // 3, 7, 20),
    "all ones": lambda: bare(events_on(np.arange(1500) % 7, level=0), np.arange(1500) // 3, 7, 500),
    "small": Shop(users=30, items=40).dataset,
}


@cache
def fitted(name, fit):
    return fit(DATASETS[name]())


@pytest.fixture(params=[train, untrained])
def fit(request):
    return request.param


@pytest.mark.parametrize("name", DATASETS)
def test_every_method_answers_on_any_data(name, fit):
    snapshot = fitted(name, fit)
    json.dumps(snapshot.meta, allow_nan=False)
    recommender = Recommender(snapshot)
    n_items = recommender.n_items + 3
    recommender.describe(np.array([n_items - 1]), [{"id": "new", "tags": ["style0"]}])
    scales = [*SCALES, Scale(0, 10)]
    history = history_of(events_on([0, n_items + 50]), events_on([1], Kind.PURCHASE))
    history["scale"][0] = 1
    recommender.record(history, scales)
    rows, eligible = np.arange(n_items), everything(recommender)

    for profile in (None, recommender.profile(history, scales, {"age": 30})):
        for lister in (recommender.top, recommender.onboarding):
            listed, scores = lister(profile, eligible, np.array([1, 1, 9999]), 10**6)
            assert sorted(listed) == [row for row in rows if row != 1]
            assert np.isfinite(scores).all()
            assert (np.diff(scores) <= 0).all()
        assert set(recommender.alerts(profile, eligible, NOTHING, 5)[0]) <= set(rows)
        levels, expected, liked = recommender.predict(profile, rows, scales[1], scales)
        assert ((levels >= 0) & (levels <= 10) & (expected >= 0) & (expected <= 10)).all()
        assert ((liked >= 0) & (liked <= 1)).all()
        assert np.linalg.norm(recommender.twin_vector(profile)) <= 1.001
    for by in ("taste", "together"):
        assert len(recommender.similar(rows[:2], by, eligible, rows[:2], 10**6)[0]) == n_items - 2
    assert len(recommender.explain(history, scales, {}, rows)) == n_items
    assert np.isfinite(recommender.embedding(rows)).all()
    touched = np.unique(history["item"])
    vectors = recommender.refresh_items(touched, history, [profile] * len(history), scales)
    recommender.set_items(touched, vectors)
    assert np.isfinite(recommender.score(profile, rows)).all()


def test_top_is_the_head_of_the_scores():
    recommender, rng = recommender_of(Shop()), np.random.default_rng(0)
    eligible, exclude = rng.random(200) < 0.7, rng.integers(240, size=40).astype(np.int32)
    allowed = np.setdiff1d(np.flatnonzero(eligible), exclude)
    for profile in (None, recommender.profile(events_on([3, 9]), SCALES, {})):
        scores = recommender.score(profile, allowed)
        order = np.argsort(-scores, kind="stable")
        for k in (1, 10, 500):
            rows, best = recommender.top(profile, eligible, exclude, k)
            assert rows.tolist() == allowed[order][:k].tolist()
            np.testing.assert_allclose(best, scores[order][:k], atol=1e-5)


def test_a_stranger_has_no_profile_and_gets_the_trending_order():
    recommender = recommender_of(Shop())
    assert recommender.profile(events_on([10_000]), SCALES, {"unheard": "of"}) is None
    rows, _ = recommender.top(None, everything(recommender), NOTHING, 240)
    assert rows.tolist() == np.argsort(-recommender.popularity("trending"), kind="stable").tolist()
    assert not recommender.twin_vector(None).any()


def test_training_is_repeatable_and_stored_without_loss():
    shop = Shop(users=120)
    first, again = snapshot_of(shop), train(shop.dataset())
    assert first.meta == again.meta
    for name, array in first.arrays.items():
        np.testing.assert_array_equal(array, again.arrays[name], name)
        if array.ndim == 2 and array.dtype == np.float32 and name.startswith(("item.", "user.")):
            np.testing.assert_array_equal(array, as_stored(array), name)


def test_changes_leave_a_shared_snapshot_alone():
    snapshot = snapshot_of(Shop())
    before = {name: array.copy() for name, array in snapshot.arrays.items()}
    recommender = Recommender(snapshot)
    recommender.record(events_on([5] * 100), SCALES)
    vectors = recommender.refresh_items(np.array([5]), NO_EVENTS, [], SCALES)
    recommender.set_items(np.array([5]), vectors + 1)
    for name, array in before.items():
        np.testing.assert_array_equal(array, snapshot.arrays[name], name)


def test_vectors_that_are_not_finite_are_refused():
    recommender = recommender_of(Shop())
    vectors = recommender.refresh_items(np.array([5]), NO_EVENTS, [], SCALES)
    with pytest.raises(BrokenModelError):
        recommender.set_items(np.array([5]), vectors * np.nan)


def test_readers_get_whole_lists_while_the_catalogue_grows():
    shop, recommender = Shop(), recommender_of(Shop())
    profile = recommender.profile(events_on([0]), SCALES, {})

    def grow():
        for row in range(shop.items, shop.items + 400):
            recommender.describe(np.array([row]), [shop.item(row)])
            recommender.record(events_on([row]), SCALES)

    with ThreadPoolExecutor(1) as pool:
        growing = pool.submit(grow)
        while not growing.done():
            eligible = everything(recommender)
            assert len(recommender.top(profile, eligible, NOTHING, 999)[0]) == len(eligible)
            last = np.array([len(eligible) - 1])
            assert len(recommender.similar(last, "taste", eligible, NOTHING, 5)[0]) == 5
        growing.result()
