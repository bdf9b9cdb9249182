import random

import numpy as np
import pytest

from styletwins.domain.events import Event, Kind
from styletwins.evaluation.signals import verdicts
from styletwins.evaluation.splits import random_split, time_split, timeless_split, user_split
from tests.evaluation.shops import in_given_order, rating, shuffled, two_camps


def named(dataset, events, owners):
    names = (dataset.items[row]["id"] for row in events["item"])
    return list(zip(owners.tolist(), names, events["kind"].tolist(), strict=True))


def test_the_order_of_a_files_rows_changes_nothing():
    events = [event._replace(at=0) for event in two_camps()]
    first, second = shuffled(events), shuffled(random.Random(0).sample(events, len(events)))
    assert first.items == second.items
    assert np.array_equal(first.events, second.events)
    assert [item["id"] for item in first.items] != sorted(item["id"] for item in first.items)


def test_an_alias_means_its_item_and_untouched_items_stay_in_the_catalogue():
    items = [{"id": "dress", "aliases": ["sku-1"]}, {"id": "hat", "title": "Hat"}]
    dataset = shuffled([rating("ann", "sku-1", 5)], items)
    assert dataset.n_items == 2
    assert dataset.items[dataset.events["item"][0]]["id"] == "dress"


@pytest.mark.parametrize(
    "cut", [time_split, user_split, lambda dataset, seed: random_split(dataset, 0.2, seed)]
)
def test_every_event_lands_on_exactly_one_side(cut):
    dataset = shuffled(two_camps(items=900))
    split = cut(dataset, seed=1)
    past = split.past.dataset
    sides = named(past, past.events, past.owners()) + named(past, split.events, split.owners)
    assert sorted(sides) == sorted(named(dataset, dataset.events, dataset.owners()))
    assert set(past.events["item"]) == set(range(split.past.known_items))
    assert split.past.known_items < past.n_items


def test_a_held_out_purchase_takes_its_view_along():
    kinds = (Kind.VIEW, Kind.PURCHASE)
    events = [Event(e.user, e.item, kind, e.at) for e in two_camps() for kind in kinds]
    split = random_split(shuffled(events), 0.2, seed=0)
    past = split.past.dataset
    held = set(zip(split.owners, split.events["item"], strict=True))
    assert len(split.events) == len(events) // 5
    assert held.isdisjoint(zip(past.owners(), past.events["item"], strict=True))


def test_a_timeless_split_keeps_no_trace_of_order():
    events = two_camps()
    backwards = [event._replace(at=10**10 - event.at) for event in events]
    first, second = (timeless_split(shuffled(each), 0.2, seed=0) for each in (events, backwards))
    assert np.array_equal(first.past.dataset.events, second.past.dataset.events)


def test_replay_holds_out_the_newest_tenth_and_shuffles_ties():
    split = time_split(shuffled(two_camps()), seed=0)
    assert len(split.events) == 288
    assert np.all(np.diff(split.events["at"]) >= 0)
    assert split.past.dataset.events["at"].max() <= split.events["at"].min()
    timeless = time_split(shuffled([event._replace(at=0) for event in two_camps()]), seed=0)
    assert len(set(timeless.owners)) > 90


def test_weak_users_give_up_one_rating_and_new_users_all():
    split = user_split(shuffled(two_camps()), seed=0)
    assert sorted(np.bincount(split.owners)) == [1] * 99 + [24] * 21


def test_verdicts():
    def verdicts_of(*happenings):
        events = [
            Event("ann", "hat", what, at)
            if isinstance(what, Kind)
            else rating("ann", "hat", what, at)
            for at, what in enumerate(happenings)
        ]
        return verdicts(in_given_order(events)).tolist()

    assert [verdicts_of(stars) for stars in (2, 3, 4)] == [[-1], [0], [1]]
    assert verdicts_of(Kind.VIEW, Kind.PURCHASE) == [0, 1]
    assert verdicts_of(Kind.VIEW) == [1]
    assert verdicts_of(Kind.PURCHASE, Kind.RETURN) == [0, 0]
    assert verdicts_of(Kind.PURCHASE, 1) == [0, -1]
    assert verdicts_of(Kind.DISMISS, 5) == [0, 1]
    assert verdicts_of(Kind.BOOKMARK, Kind.DISMISS) == [0, -1]
