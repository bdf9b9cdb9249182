"""Each gain of the training, on shops where it should show."""

import json
from dataclasses import replace

import numpy as np
import pytest

from styletwins.domain.events import Kind
from styletwins.model.mmmf import LIGHT, PLAIN, basis, newcomers
from styletwins.model.mmmf.layout import BIAS, ITEM_TABLE
from tests.model.taste_shops import QUICK, SCALES, STARS, Shop, history, shop, trained

NO_MEANS = replace(QUICK, prior_means=False)


def error(past, held, settings=QUICK, like=None):
    fit, taste = past.fit(settings, like)
    return held.error(taste, fit.users)


def agreement(vectors, truth):
    """The mean true cosine between each row and its ten nearest by `vectors`."""
    truth = truth / np.linalg.norm(truth, axis=1, keepdims=True)
    similarities = vectors @ vectors.T - 9 * np.eye(len(vectors))
    return np.take_along_axis(truth @ truth.T, np.argsort(-similarities)[:, :10], axis=1).mean()


def test_each_source_of_prior_means_lowers_the_error():
    past, held = shop(counts=(8, 24)).split()
    bare = past.undescribed()
    errors = [error(past, held), error(bare, held), error(bare, held, NO_MEANS)]
    assert errors[0] + 0.01 < errors[1] < errors[2] - 0.01


def test_factors_are_found_where_touches_say_nothing():
    past, held = shop(choosy=0).undescribed().split()
    assert error(past, held) < 0.75 * error(past, held, replace(QUICK, factors=0))


def test_factors_cost_nothing_on_sparse_ratings_that_have_none():
    past, held = shop(6000, 200, counts=(1, 5), taste=0).undescribed().split()
    assert error(past, held) < 1.005 * error(past, held, replace(NO_MEANS, factors=0))


def test_the_fitted_noise_follows_the_data():
    fits = [shop(noise=noise).fit()[0] for noise in (0.2, 2.0)]
    assert fits[0].meta["taste"]["noise"] < 0.8 * fits[1].meta["taste"]["noise"]


def test_the_reported_errors_are_those_of_unseen_ratings():
    _, held, fit, taste = trained()
    facts = json.loads(json.dumps(fit.meta))["taste"]
    assert facts["rmse"] == pytest.approx(held.error(taste, fit.users), abs=0.03)
    past = trained()[0].undescribed()
    assert facts["bias_rmse"] == pytest.approx(
        error(past, held, replace(NO_MEANS, factors=0)), abs=0.04
    )
    assert facts["rmse"] < facts["bias_rmse"] - 0.1


def test_the_chance_of_liking_is_calibrated():
    past, held = shop(2000).split(0.3)
    fit, taste = past.fit()
    chances = taste.predict(fit.users[held.owners], held.events["item"], STARS)[2]
    misses = chances - (held.events["level"] >= STARS.liked_level)
    assert np.abs(np.bincount((chances * 10).astype(int), misses)).sum() / len(misses) < 0.02


def test_newcomers_are_never_worse_off_for_prior_means():
    whole = shop(1500).undescribed()
    past, new = whole.only(whole.owners < 900), whole.only(whole.owners >= 900)
    tastes = [past.fit(settings)[1] for settings in (QUICK, NO_MEANS)]
    turns = np.random.default_rng(0).random(len(new.events))
    asked, told = new.only(turns < 0.25), new.only(np.argsort(turns)[(turns < 0.25).sum() :])
    for known in (0, 1, 3, 5, 15):
        histories = [told.history(user)[:known] for user in range(900, 1500)]
        errors = []
        for taste in tastes:
            users = np.array([taste.solve(events, SCALES) for events in histories])
            errors.append(replace(asked, owners=asked.owners - 900).error(taste, users))
        assert errors[0] < errors[1] + 0.002


def test_descriptions_alone_place_new_items_and_users():
    whole = shop()
    _, taste = (past := whole.only((whole.events["item"] < 250) & (whole.owners < 800))).fit()
    users = np.array([taste.solve(past.history(user), SCALES) for user in range(100)])
    new_items = taste.item_priors(whole.item_features[250:])
    assert new_items == pytest.approx(taste.items[250:], abs=2e-3)
    truth = whole.users[:100] @ whole.items[250:].T
    assert np.corrcoef((users[:, :BIAS] @ new_items[:, :BIAS].T).ravel(), truth.ravel())[0, 1] > 0.6
    strangers = [taste.solve(history([]), SCALES, hint) for hint in whole.user_features[800:]]
    scores = np.array(strangers)[:, :BIAS] @ taste.items[:250, :BIAS].T
    truth = whole.users[800:] @ whole.items[:250].T
    assert np.corrcoef(scores.ravel(), truth.ravel())[0, 1] > 0.6


def test_twins_share_more_taste_than_pearson_neighbours():
    past, _, fit, taste = trained()
    levels = past.events["level"].astype(float)
    means = np.bincount(past.owners, levels) / np.bincount(past.owners)
    centred = np.zeros((len(past.users), len(past.items)))
    centred[past.owners, past.events["item"]] = levels - means[past.owners]
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9
    ours = agreement(taste.twin_vector(fit.users), past.users)
    assert ours > max(agreement(centred, past.users), 0.85)


def test_purchases_and_views_alone_give_twins_and_similar_items():
    rated = shop().undescribed()
    kinds = np.where(rated.events["level"] >= 3, Kind.PURCHASE, Kind.VIEW)
    fit, taste = replace(rated, events=history(rated.events["item"], kind=kinds)).fit()
    assert fit.meta["taste"]["rmse"] is None
    assert agreement(taste.twin_vector(fit.users), rated.users) > 0.8
    assert agreement(taste.embedding(np.arange(len(rated.items))), rated.items) > 0.7


@pytest.mark.parametrize("strays", [0, 20])
def test_a_shop_where_all_give_five_stars_has_twins(strays):
    rated = shop().undescribed()
    levels = np.where(np.arange(len(rated.events)) < strays, 1, 4)
    fives = replace(rated, events=history(rated.events["item"], levels))
    fit, taste = fives.fit()
    assert agreement(taste.twin_vector(fit.users), rated.users) > 0.8
    user = taste.solve(fives.history(5), SCALES)
    assert taste.twin_vector(user) @ taste.twin_vector(fit.users[5]) > 0.8
    assert np.median(taste.predict(user, np.arange(len(rated.items)), STARS)[0]) == 4


def test_signals_help_to_predict_the_few_ratings_beside_them():
    past, held = shop().undescribed().split()
    rated = np.random.default_rng(1).random(len(past.events)) < 0.2
    events = past.events.copy()
    events["kind"][~rated] = np.where(events["level"] >= 3, Kind.PURCHASE, Kind.VIEW)[~rated]
    events["level"][~rated] = 0
    assert error(replace(past, events=events), held) < error(past.only(rated), held) - 0.03


def test_ratings_on_other_scales_teach_the_same_vectors():
    past, held = shop().undescribed().split()
    scale = np.random.default_rng(1).integers(3, size=len(past.events))
    stars = past.events["level"]
    levels = np.choose(scale, [stars, 2 * stars + 1, stars >= 3])
    mixed = replace(past, events=history(past.events["item"], levels, scale=scale))
    assert error(mixed, held) < error(past.only(scale == 0), held) - 0.08


def test_a_sample_of_rows_is_enough_for_the_priors(monkeypatch):
    past, held, fit, taste = trained()
    monkeypatch.setattr(basis, "_SAMPLE", 280)
    assert error(past, held) < held.error(taste, fit.users) + 0.02


def test_long_histories_too_rare_for_the_sample_leave_the_priors_finite(monkeypatch):
    monkeypatch.setattr(newcomers, "_SAMPLE", 20)
    whole = shop()
    places = np.arange(len(whole.owners)) - np.searchsorted(whole.owners, whole.owners)
    fit, _ = whole.only((whole.owners < 12) | (places < 3)).fit()
    assert all(np.isfinite(array).all() for array in fit.arrays.values())


def test_a_light_fit_keeps_an_earlier_calibration_and_comes_close():
    past, held, fit, taste = trained()
    light, light_taste = past.fit(LIGHT, like=fit.meta)
    assert light.meta["taste"]["calibration"] == fit.meta["taste"]["calibration"]
    assert held.error(light_taste, light.users) < held.error(taste, fit.users) + 0.05


def test_the_plain_model_has_no_biases_or_prior_means_yet_learns():
    past, held, _, _ = trained()
    fit, taste = past.fit(PLAIN)
    assert not fit.users[:, BIAS].any()
    assert not taste.items[:, BIAS].any()
    assert not taste.solve(history([]), SCALES, past.user_features[0]).any()
    assert held.error(taste, fit.users) < fit.meta["taste"]["bias_rmse"] - 0.05


def test_the_result_does_not_depend_on_the_thread_count():
    past, _, fit, _ = trained()
    again, _ = past.fit(replace(QUICK, threads=1))
    assert again.meta == fit.meta
    assert all(np.array_equal(again.arrays[name], fit.arrays[name]) for name in fit.arrays)


def everyone_touches_everything(n_users, n_items, levels, kind=Kind.RATING):
    owners, rows = np.divmod(np.arange(n_users * n_items), max(n_items, 1))
    sides = [np.zeros((n, 0), np.float32) for n in (n_users, n_items)]
    return Shop(history(rows, levels(owners, rows), kind), owners, *sides, *sides)


@pytest.mark.parametrize("kind", [Kind.RATING, Kind.PURCHASE, Kind.DISMISS, Kind.RETURN])
@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (2, 0), (1, 1), (1, 5), (5, 1), (40, 30)])
def test_degenerate_shops_give_finite_sensible_models(shape, kind):
    top = 4 * (kind == Kind.RATING)
    fit, taste = everyone_touches_everything(*shape, lambda *_: top, kind).fit()
    assert all(np.isfinite(array).all() for array in [*fit.arrays.values(), fit.users])
    assert (len(fit.users), len(fit.arrays[ITEM_TABLE])) == shape
    user = taste.solve(history([0], top, kind), SCALES)
    assert np.isfinite(taste.twin_vector(user)).all()
    if all(shape) and top:
        assert taste.predict(user, np.array([0]), STARS)[0] == 4


def test_two_camps_are_told_apart_in_a_tiny_shop():
    fit, taste = everyone_touches_everything(10, 10, lambda u, i: 4 * (u % 2 == i % 2)).fit()
    user = taste.solve(history([0, 1], [4, 0]), SCALES)
    means = taste.predict(user, np.arange(2, 10), STARS)[1]
    assert means[::2].min() > means[1::2].max() + 0.5
    similarities = taste.twin_vector(fit.users) @ taste.twin_vector(user)
    assert similarities[::2].min() > 0.3 > -0.3 > similarities[1::2].max()


def test_a_history_reveals_likenesses_too_narrow_for_a_factor():
    """Items come in a hundred series of three, and a user feels the same about a whole series."""
    whole = shop(600, 100, counts=(10, 20), noise=1.0).undescribed()
    rows = (3 * whole.events["item"][:, None] + np.arange(3)).ravel()
    events, items = history(rows, whole.events["level"].repeat(3)), whole.items.repeat(3, axis=0)
    series = replace(
        whole, events=events, owners=whole.owners.repeat(3), item_features=items[:, :0].astype("f4")
    )
    past, held = series.split()
    fit, taste = past.fit(replace(QUICK, factors=8))
    misses = []
    for user in np.unique(held.owners):
        asked = held.history(user)
        means = taste.predict(fit.users[user], asked["item"], STARS, past.history(user), SCALES)[1]
        misses.append(means - 1 - asked["level"])
    assert np.sqrt(np.mean(np.concatenate(misses) ** 2)) < 0.92 * held.error(taste, fit.users)
