"""The trials, on models whose right figures are known."""

import numpy as np
import pytest

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.events import Event, Kind
from styletwins.domain.scales import Scale
from styletwins.evaluation.methods import METHODS, methods_named
from styletwins.evaluation.methods.served import training_set
from styletwins.evaluation.model import Method, Model, Task
from styletwins.evaluation.protocols import (
    HOLDOUT_LISTS,
    HOLDOUT_RATINGS,
    NEWCOMER,
    PROTOCOLS,
    REPLAY,
    WEAK_STRONG,
    evaluate,
)
from styletwins.evaluation.replay import walk
from styletwins.evaluation.splits import time_split, user_split
from tests.evaluation.shops import in_given_order, rating, shuffled, two_camps

CLASSICS = methods_named(
    ["popularity", "trending", "content", "biases", "user-knn", "item-knn", "pearson", "mf-cd"]
)


class Spy(Model):
    """Predicts three stars, ranks by row, and keeps what it was told."""

    def __init__(self, past):
        self.past, self.asked, self.recorded = past.dataset, [], []

    def stars(self, shopper, rows):
        self.asked.append((shopper, rows))
        return np.full(len(rows), 3.0)

    def scores(self, shopper):
        return -np.arange(self.past.n_items, dtype=float)

    def record(self, events):
        self.recorded += events["item"].tolist()


def spy_on(trial, dataset):
    spies = []
    method = Method(lambda past, _: spies.append(Spy(past)) or spies[-1], Task.RATINGS | Task.LISTS)
    return trial.run(dataset, method, seeds=1), spies[0]


@pytest.mark.parametrize("trial", [HOLDOUT_RATINGS, WEAK_STRONG, NEWCOMER])
def test_a_history_never_holds_the_rating_that_is_asked_for(trial):
    _, spy = spy_on(trial, shuffled(two_camps()))
    assert spy.asked
    for shopper, rows in spy.asked:
        assert not np.isin(rows, shopper.history["item"]).any()


def test_newcomers_show_only_their_first_few_ratings():
    figures, spy = spy_on(NEWCOMER, shuffled(two_camps()))
    assert {len(shopper.history) for shopper, _ in spy.asked} == {0, 1, 3, 5, 15}
    assert {shopper.row for shopper, _ in spy.asked} == {None}
    assert {figure.n for figure in figures.values()} == {21}


def test_weak_and_strong_users_are_each_asked_once():
    figures, _ = spy_on(WEAK_STRONG, shuffled([e._replace(level=4) for e in two_camps()]))
    assert figures["nmae_weak"] == pytest.approx((2 / 1.6, 0, 99))
    assert figures["nmae_strong"] == pytest.approx((2 / 1.6, 0, 21))


def test_errors_on_several_scales_are_in_units_of_the_commonest():
    tens = Scale(0, 10)
    events = [
        rating(e.user, e.item, 10, scale=tens) if place % 4 else rating(e.user, e.item, 5)
        for place, e in enumerate(two_camps())
    ]
    figures, _ = spy_on(HOLDOUT_RATINGS, shuffled(events))
    assert figures["rmse"].value == pytest.approx(5)


def test_the_walk_asks_before_it_applies_and_meets_new_items_as_they_come():
    events = [rating(f"old{n}", "ab"[n % 2], 5, at=n) for n in range(54)]
    events += [
        rating("ann", "a", 5, at=101),
        rating("ann", "new", 5, at=102),
        rating("bob", "b", 1, at=103),
        Event("bob", "a", Kind.CART, 104),
        Event("bob", "a", Kind.PURCHASE, 105),
        rating("ann", "b", 4, at=106),
    ]
    split = time_split(in_given_order(events), seed=0)
    spy = Spy(split.past)
    lists = [None if step.listed is None else step.listed.tolist() for step in walk(spy, split)]
    assert lists == [[0, 1], [1], None, [0, 2], None, [1]]
    assert spy.recorded == [0, 2, 1, 0, 1]

    figures, _ = spy_on(REPLAY, in_given_order(events))
    assert figures["ndcg"].value == 3 / 4
    assert figures["coverage"].value == 1


def test_lists_are_charged_for_held_out_dislikes():
    liked_or_not = [
        rating(user, item, 1 + 4 * (item % 2)) for user in range(50) for item in range(8)
    ]
    split = HOLDOUT_LISTS.split(in_given_order(liked_or_not), seed=0)
    # All that a user has not seen is held out, so their list is their held-out items.
    held = [split.verdicts[split.owners == user] for user in range(50)]
    expected = np.mean([np.mean(verdicts < 0) for verdicts in held if (verdicts > 0).any()])
    figures, _ = spy_on(HOLDOUT_LISTS, in_given_order(liked_or_not))
    assert figures["disliked"].value == pytest.approx(expected)


def test_true_twins_agree_and_random_ones_much_less():
    class Anyone(Model):
        def similarities(self, user_row):
            return np.random.default_rng(user_row).random(120)

    dataset = shuffled(two_camps())
    alike = HOLDOUT_RATINGS.run(dataset, METHODS["pearson"], seeds=1)["twins"]
    anyone = HOLDOUT_RATINGS.run(dataset, Method(lambda *_: Anyone(), Task.TWINS), seeds=1)["twins"]
    assert alike.value > 0.6
    assert abs(anyone.value) < 0.2


def test_without_ratings_only_lists_are_judged():
    views = shuffled([Event(e.user, e.item, Kind.VIEW, 0) for e in two_camps()])
    report = evaluate(views, "replay", CLASSICS, seeds=1)
    assert list(report.models) == ["popularity", "trending", "content"]
    assert report.models["popularity"]["ndcg"].n == 288
    assert "no ratings" in report.notes[0]
    assert "random order" in report.notes[1]
    with pytest.raises(InvalidInputError, match="predicts ratings, and there are none"):
        evaluate(views, "newcomer", CLASSICS, seeds=1)


def test_data_with_nothing_to_test_is_refused():
    with pytest.raises(InvalidInputError, match="3 events are too few"):
        evaluate(shuffled(two_camps()[:3]), "holdout", CLASSICS, seeds=1)
    with pytest.raises(InvalidInputError, match="nothing to test"):
        evaluate(shuffled([rating(n, n, 1) for n in range(30)]), "replay", CLASSICS, seeds=1)
    with pytest.raises(InvalidInputError, match="none of biases can run replay"):
        evaluate(shuffled(two_camps()), "replay", methods_named(["biases"]), seeds=1)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(("users", "items"), [(1, 30), (15, 2), (6, 5)])
def test_every_method_gives_finite_figures_on_a_tiny_shop_of_fives(protocol, users, items):
    events = [rating(user, item, 5) for user in range(users) for item in range(items)]
    if (users, protocol) == (1, "newcomer"):
        with pytest.raises(InvalidInputError, match="nothing to test"):
            evaluate(shuffled(events), protocol, METHODS, seeds=1)
        return
    report = evaluate(shuffled(events), protocol, METHODS, seeds=1)
    assert np.isfinite([f.value for row in report.models.values() for f in row.values()]).all()
    assert "rough" in report.notes[-1]


def test_our_model_is_trained_without_held_out_users_and_items():
    split = user_split(shuffled(two_camps(items=900)), seed=0)
    training = training_set(split.past)
    assert training.n_users == len(training.attributes) == 99
    assert np.all(np.diff(training.starts) == 23)
    assert training.n_items == len(set(training.events["item"])) < split.past.dataset.n_items


def test_our_model_can_list_an_item_only_after_its_first_event():
    events = two_camps()
    events += [rating(user, "new", 5, at=2 * 10**9 + user) for user in range(100)]
    split = time_split(shuffled(events), seed=0)
    model, new = METHODS["styletwins"].fit(split.past, Task.LISTS), split.past.known_items
    asked = [step for step in walk(model, split) if step.listed is not None]
    assert not any(new in step.listed for step in asked[:-99])
    assert any(new in step.listed for step in asked[-99:])
