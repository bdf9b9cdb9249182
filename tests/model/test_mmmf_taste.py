"""Serving a trained model."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from styletwins.domain.events import Kind
from styletwins.domain.scales import Scale
from styletwins.model.mmmf import Taste
from styletwins.model.mmmf.layout import BIAS, EVIDENCE
from tests.model.taste_shops import SCALES, STARS, history, trained


@pytest.fixture
def taste():
    return trained()[3]


def camps():
    """The items at each end of one true factor, most extreme first."""
    order = np.argsort(trained()[0].items[:, 0])
    return order[:30], order[::-1][:30]


def lean(taste, events, scales=SCALES):
    """How much likelier the first camp's unseen items are liked than the second's."""
    user = taste.solve(events, scales)
    first, second = (taste.predict(user, rows[5:], STARS)[2].mean() for rows in camps())
    return first - second


def test_a_solve_repeats_and_agrees_with_training():
    past, _, fit, taste = trained()
    for user in range(20):
        arguments = past.history(user), SCALES, past.user_features[user]
        vector = taste.solve(*arguments)
        assert vector.dtype == np.float32
        assert np.array_equal(vector, taste.solve(*arguments))
        assert vector == pytest.approx(fit.users[user], abs=0.01)


def test_read_only_arrays_and_histories_serve():
    past, _, fit, taste = trained()
    frozen = {
        name: np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)
        for name, array in fit.arrays.items()
    }
    events = np.frombuffer(past.history(0).tobytes(), past.events.dtype)
    assert np.array_equal(
        Taste(frozen, fit.meta).solve(events, SCALES), taste.solve(events, SCALES)
    )


@pytest.mark.parametrize("scale", [*SCALES, Scale(0, 20), Scale(-1, 1)])
def test_opposite_ratings_give_opposite_tastes_on_any_scale(taste, scale):
    rows, top = np.concatenate([rows[:5] for rows in camps()]), scale.levels - 1
    scales = [*SCALES, scale]
    one, other = (history(rows, np.repeat(ends, 5), scale=3) for ends in ([top, 0], [0, top]))
    assert lean(taste, one, scales) > 0.3 > -0.3 > lean(taste, other, scales)
    twins = taste.twin_vector(np.array([taste.solve(events, scales) for events in (one, other)]))
    assert twins[0] @ twins[1] < -0.3


def test_signals_pull_and_dismissals_push(taste):
    kinds = [Kind.DISMISS, Kind.RETURN, Kind.VIEW, Kind.PURCHASE]
    leans = [lean(taste, history(camps()[0][:5], kind=kind)) for kind in kinds]
    assert np.all(np.diff(leans) > 0.01)
    assert leans[1] == lean(taste, history([]))


def test_events_on_unknown_items_or_scales_are_ignored(taste):
    known = history([3, 4], [4, 1])
    more = history([3, 4, len(taste.items), 5], [4, 1, 4, 2], scale=[0, 0, 0, len(SCALES)])
    assert taste.solve(more, SCALES) == pytest.approx(taste.solve(known, SCALES), abs=1e-6)


@pytest.mark.parametrize("scale", [*SCALES, Scale(0, 10)])
def test_predictions_agree_with_the_liked_terms_and_each_other(taste, scale):
    user, rows = trained()[2].users[0], np.arange(len(taste.items))
    levels, means, liked = taste.predict(user, rows, scale)
    weights, offset = taste.liked_terms(user, scale)
    assert liked == pytest.approx(1 / (1 + np.exp(-taste.items @ weights - offset)), abs=1e-5)
    assert np.array_equal(levels >= scale.liked_level, liked > 0.5)
    assert scale.low <= means.min() < means.max() <= scale.high
    assert spearmanr(means, liked).statistic > 0.99


def test_twin_vectors_grow_with_evidence(taste):
    events = trained()[0].history(0)
    users = [taste.solve(events[:known], SCALES) for known in (0, 1, 5, 20)]
    lengths = np.linalg.norm(taste.twin_vector(np.array(users)), axis=1)
    assert lengths[0] == 0
    assert np.all(np.diff(lengths) > 0)
    assert lengths[-1] <= 1


def test_the_event_with_the_largest_share_matters_most(taste):
    first_drops, mean_drops = [], []
    for user in range(15):
        events = trained()[0].history(user)

        def logit(events, row):
            weights, offset = taste.liked_terms(taste.solve(events, SCALES))
            return taste.items[row] @ weights + offset

        row = logit(events, slice(None)).argmax()
        shares = taste.shares(events, SCALES, None, np.array([row]))[:, 0]
        drops = [logit(events, row) - logit(np.delete(events, i), row) for i in range(len(events))]
        first_drops.append(drops[shares.argmax()])
        mean_drops.append(np.mean(drops))
    assert np.mean(np.array(first_drops) > mean_drops) > 0.9


def test_a_refresh_learns_a_new_item_and_barely_moves_a_known_one(taste):
    past, _, fit, _ = trained()
    item = np.bincount(past.events["item"]).argmax()
    ratings = past.only(past.events["item"] == item)
    blank = taste.item_priors(np.zeros((1, past.item_features.shape[1]), np.float32))[0]
    start = np.array([blank, taste.items[item], taste.items[0]])
    places = np.zeros(len(ratings.events), np.int32)
    places[:2] = 1
    arguments = start, places, ratings.events, fit.users[ratings.owners], SCALES
    rows = taste.refresh_items(*arguments)
    assert np.array_equal(rows, taste.refresh_items(*arguments))
    scores = fit.users[:, :BIAS] @ rows[:, :BIAS].T
    assert np.corrcoef(scores[:, 0], past.users @ past.items[item])[0, 1] > 0.8
    assert 0 < np.abs(rows[1] - start[1])[:EVIDENCE].max() < 0.03
    assert rows[1, EVIDENCE] == start[1, EVIDENCE] + 2
    assert np.array_equal(rows[2], start[2])


def test_a_refresh_counts_one_event_of_a_user_on_an_item(taste):
    start, users = taste.items[:1], trained()[2].users[[0, 0, 1, 1]]
    kinds = [Kind.RATING, Kind.PURCHASE, Kind.PURCHASE, Kind.RETURN]
    events, places = history([0] * 4, kind=kinds), np.zeros(4, np.int32)
    expected = taste.refresh_items(start, places[:1], events[:1], users[:1], SCALES)
    assert np.array_equal(taste.refresh_items(start, places, events, users, SCALES), expected)
    unchanged = taste.refresh_items(start, places[:0], events[:0], users[:0], SCALES)
    assert np.array_equal(unchanged, start)
