"""Lists follow what users do and what items are."""

from dataclasses import replace

import numpy as np
import pytest

from styletwins.domain.events import NO_EVENTS, Kind
from styletwins.recommender.recommender import Recommender
from styletwins.recommender.untrained import untrained
from tests.recommender.planted import (
    LATER,
    NOTHING,
    SCALES,
    Shop,
    events_on,
    everything,
    history_of,
    recommender_of,
    snapshot_of,
    top_for,
)

TINY = Shop(users=30, items=40, styles=2, per_user=10, loyalty=0.85)
SHOPS = {
    "described": Shop(),
    "undated and bare": Shop(described=False, dated=False),
    "tiny": TINY,
    "tiny and bare": replace(TINY, described=False),
    "tiny, where all rate all styles": replace(TINY, described=False, loyalty=0.5),
}


@pytest.mark.parametrize("name", SHOPS)
@pytest.mark.parametrize("likes_later_by", [-1, 0, 1])
@pytest.mark.parametrize(("liked", "disliked"), [(0, 1), (1, 0)])
def test_ten_ratings_turn_the_list_in_any_order(name, likes_later_by, liked, disliked):
    shop = SHOPS[name]
    history = history_of(
        events_on(shop.of_style(liked, 5), at=LATER + likes_later_by),
        events_on(shop.of_style(disliked, 5), level=0),
    )
    rows = top_for(recommender_of(shop), history)
    # Where touches say nothing of style, 300 ratings are all that there is to go on.
    assert shop.share(rows, liked) >= (0.8 if shop.loyalty > 0.5 else 0.6)


@pytest.mark.parametrize("kind", [Kind.PURCHASE, Kind.VIEW])
@pytest.mark.parametrize("shop", [Shop(), TINY])
def test_a_shop_without_ratings_gets_personal_lists(shop, kind):
    shop = replace(shop, rated=False, described=False)
    for style in (0, 1):
        rows = top_for(recommender_of(shop), events_on(shop.of_style(style, 4), kind))
        assert shop.share(rows, style) >= 0.8


@pytest.mark.parametrize("refusal", [{"level": 0}, {"level": 1}, {"kind": Kind.DISMISS}])
@pytest.mark.parametrize("shop", [Shop(), Shop(rated=False, described=False)])
def test_a_dislike_pushes_similar_items_down(shop, refusal):
    recommender, likes = recommender_of(shop), events_on([0, 1, 6, 7], Kind.PURCHASE)

    def mean_place(history):
        rows = top_for(recommender, history, k=shop.items)
        return np.flatnonzero((rows % shop.styles == 1) & (rows > 20)).mean()

    assert mean_place(history_of(likes, events_on([13, 19], **refusal))) > mean_place(likes) + 3


def test_where_tastes_move_on_the_latest_interest_counts_most():
    shop = Shop(fickle=True, described=False)
    for earlier, later in ((0, 1), (1, 0)):
        history = history_of(
            events_on(shop.of_style(earlier, 5), at=LATER - 9 + np.arange(5)),
            events_on(shop.of_style(later, 5), at=LATER + np.arange(5)),
        )
        rows = top_for(recommender_of(shop), history)
        assert shop.share(rows, later) >= 0.8


def test_attributes_alone_beat_the_popular_list():
    shop = Shop()
    for style in range(shop.styles):
        rows = top_for(recommender_of(shop), NO_EVENTS, {"source": f"blog{style}"})
        assert shop.share(rows, style) >= 0.7


@pytest.mark.parametrize("shop", [Shop(), TINY])
def test_a_new_item_reaches_the_right_people_at_once(shop):
    recommender, new = recommender_of(shop), shop.items
    recommender.describe(np.array([new]), [shop.item(new)])
    fan, other = (
        top_for(recommender, events_on(shop.of_style(style, 5)), k=999).tolist().index(new)
        for style in (new % shop.styles, (new + 1) % shop.styles)
    )
    in_style = shop.items // shop.styles
    assert fan < 0.75 * in_style
    assert other > 0.75 * in_style


def test_an_undescribed_item_learns_from_its_first_users_once():
    shop = Shop(described=False)
    recommender, dataset, rows = recommender_of(shop), shop.dataset(), np.array([shop.items])
    recommender.describe(rows, [{"id": "new"}])
    fans = [recommender.profile(dataset.history(user), SCALES, {}) for user in range(0, 120, 6)]
    events = events_on(rows.repeat(len(fans)))

    vectors = recommender.refresh_items(rows, events, fans, SCALES)
    recommender.set_items(rows, vectors)

    np.testing.assert_array_equal(vectors, recommender.refresh_items(rows, events, fans, SCALES))
    near, _ = recommender.similar(rows, "taste", everything(recommender), rows, 10)
    assert shop.share(near, 0) == 1
    fan, other = (recommender.profile(dataset.history(user), SCALES, {}) for user in (126, 127))
    assert recommender.score(fan, rows)[0] > recommender.score(other, rows)[0] + 1


@pytest.mark.parametrize("shop", [Shop(), Shop(described=False, dated=False)])
def test_a_run_on_an_item_makes_it_trend(shop):
    recommender, last = recommender_of(shop), shop.items - 1
    recommender.record(events_on([last] * 60), SCALES)
    assert recommender.top(None, everything(recommender), NOTHING, 1)[0] == [last]
    assert recommender.popularity("all_time").argmax() != last


def test_a_recent_run_outweighs_an_earlier_one():
    recommender, rng = recommender_of(Shop()), np.random.default_rng(0)
    early, late = 238, 239
    others = rng.integers(200, size=1500)
    recommender.record(events_on(np.concatenate([[early] * 30, others, [late] * 30])), SCALES)
    trending = recommender.popularity("trending")
    assert trending[late] > trending[early] + 0.2


def test_counts_do_not_depend_on_how_events_are_batched():
    events = events_on(np.random.default_rng(0).integers(240, size=333))
    at_once, singly = recommender_of(Shop()), recommender_of(Shop())
    at_once.record(events, SCALES)
    for place in range(len(events)):
        singly.record(events[place : place + 1], SCALES)
    np.testing.assert_array_equal(at_once.popularity("trending"), singly.popularity("trending"))


def test_before_a_training_lists_follow_counts_and_predictions_follow_means():
    shop = Shop()
    dataset = shop.dataset()
    recommender, rows = Recommender(untrained(dataset)), np.arange(shop.items)
    assert recommender.top(None, everything(recommender), NOTHING, 10)[0].mean() < 40
    items, levels = dataset.events["item"], dataset.events["level"]
    means = 1 + np.bincount(items, levels) / np.bincount(items)
    expected = recommender.predict(None, rows, SCALES[0], SCALES)[1]
    assert np.abs(expected - means).mean() < 0.05


@pytest.mark.parametrize("shop", [Shop(), Shop(described=False, dated=False)])
def test_held_out_quality_is_above_the_trending_list(shop):
    quality = snapshot_of(shop).meta["quality"]
    assert quality["ndcg"] > 2 * quality["trending_ndcg"] > 0
