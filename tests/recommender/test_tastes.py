import json

import numpy as np
import pytest

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.events import EVENT, NO_EVENTS, Kind
from styletwins.domain.history import settle
from styletwins.domain.scales import DEFAULT_SCALE
from styletwins.recommender import tastes_fitting
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.snapshot import Snapshot
from styletwins.recommender.tastes import Tastes
from styletwins.recommender.tastes_fitting import fit_tastes
from styletwins.recommender.tastes_labels import learn_vocabulary
from styletwins.recommender.tastes_signals import liked_positions

SCALES = [DEFAULT_SCALE]
STYLES = ["Boho", "Goth", "Preppy", "Sporty", "Western"]
EACH = 30
CROSSOVER = len(STYLES) * EACH  # liked by followers of the first two styles alike
ITEMS = [
    {"id": str(row), "title": f"The garment {row}", "tags": [STYLES[row // EACH], "new in"]}
    for row in range(CROSSOVER)
] + [{"id": "crossover"}, {"id": "unliked", "tags": ["goth"]}]


def history(*entries):
    """From (item, kind, level), oldest first."""
    records = [(at, item, 1, kind, 0, level) for at, (item, kind, level) in enumerate(entries)]
    return settle(np.array(records, EVENT))


def loving(rows, kind=Kind.RATING):
    return history(*[(row, kind, 4 * (kind == Kind.RATING)) for row in rows])


def dataset_of(histories, items=ITEMS):
    starts = np.cumsum([0, *map(len, histories)])
    events = np.concatenate([NO_EVENTS, *histories], dtype=EVENT)
    return Dataset(events, starts, SCALES, items, [{}] * len(histories))


def shop(seed, users=400, kind=Kind.RATING, styles=5):
    """Each user follows two styles."""
    rng = np.random.default_rng(seed)
    histories = []
    for _ in range(users):
        followed = rng.choice(styles, 2, replace=False)
        rows = [style * EACH + row for style in followed for row in rng.choice(EACH, 10)]
        rows += [CROSSOVER] * int(rng.random() < 0.45 * (followed < 2).sum())
        histories.append(loving(rows, kind))
    return dataset_of(histories)


def styles_found(tastes):
    """For each taste, the planted styles of its five exemplars."""
    tops = (np.argsort(-tastes.exemplar_scores(t)[:CROSSOVER])[:5] for t in range(tastes.count))
    return [sorted({STYLES[row // EACH] for row in top}) for top in tops]


@pytest.fixture(scope="module")
def fitted():
    return fit_tastes(shop(0), None, most=5)


@pytest.fixture(scope="module")
def tastes(fitted):
    return Tastes(fitted)


@pytest.mark.parametrize("kind", [Kind.RATING, Kind.PURCHASE, Kind.VIEW])
def test_planted_tastes_are_recovered_and_named(kind):
    tastes = Tastes(fit_tastes(shop(1, kind=kind), None, most=5))
    assert sorted(tastes.labels) == STYLES
    assert styles_found(tastes) == [[label] for label in tastes.labels]


def test_a_sample_of_users_finds_them_too(monkeypatch):
    monkeypatch.setattr(tastes_fitting, "SAMPLED_LIKES", 2500)
    monkeypatch.setattr(tastes_fitting, "USERS_AT_ONCE", 64)
    tastes = Tastes(fit_tastes(shop(1), None, most=5))
    assert sorted(styles_found(tastes)) == [[style] for style in STYLES]


def test_one_heavy_user_does_not_get_a_taste_of_their_own():
    crowd = shop(1, users=200)
    oddities = [{"id": f"odd {number}"} for number in range(1200)]
    collector = loving(len(ITEMS) + np.arange(len(oddities)))
    histories = [*map(crowd.history, range(crowd.n_users)), collector]
    tastes = Tastes(fit_tastes(dataset_of(histories, ITEMS + oddities), None, most=5))
    assert sorted(styles_found(tastes)) == [[style] for style in STYLES]


def test_sizes_and_a_word_of_two_titles_name_no_taste():
    items = [
        {**item, "attributes": {"sizes": ["XS"] * (row < 20)}} for row, item in enumerate(ITEMS)
    ]
    for row in (0, 1):
        items[row]["title"] += " Butterfly"
    shares = np.eye(5, dtype=np.float32)[np.arange(CROSSOVER) // EACH]
    likes = np.where(np.arange(CROSSOVER) < 2, 200, 10).astype(np.float32)
    assert learn_vocabulary(items[:CROSSOVER], shares, likes).labels == STYLES


def test_warm_starts_keep_numbers_where_cold_ones_do_not(fitted, tastes):
    assert Tastes(fit_tastes(shop(8), None, most=5)).labels != tastes.labels
    assert Tastes(fit_tastes(shop(8), fitted, most=5)).labels == tastes.labels


def test_a_growing_shop_gains_tastes_after_the_old_ones():
    first = fit_tastes(shop(2, styles=4), None, most=4)
    second = Tastes(fit_tastes(shop(3), first, most=5))
    assert second.labels == [*Tastes(first).labels, "Western"]


def test_fitting_is_repeatable_and_storable(fitted):
    again = fit_tastes(shop(0), None, most=5)
    assert json.loads(json.dumps(again.meta)) == fitted.meta
    for name, array in fitted.arrays.items():
        assert name.startswith("tastes.")
        np.testing.assert_array_equal(array, again.arrays[name])


def test_the_count_follows_the_size_of_the_shop():
    rng = np.random.default_rng(0)
    items = [{"id": str(row)} for row in range(300)]
    histories = [loving(rng.choice(300, 60, replace=False)) for _ in range(500)]
    counts = [Tastes(fit_tastes(dataset_of(histories[:n], items))).count for n in (1, 30, 500)]
    assert counts == [1, 6, 40]


def test_labels_differ_even_when_tastes_share_their_terms():
    labels = Tastes(fit_tastes(shop(0))).labels
    assert len(set(labels)) == len(labels) > len(STYLES)


@pytest.mark.parametrize("histories", [[], [history((0, Kind.RATING, 0))]])
def test_no_likes_give_no_tastes(histories, fitted):
    for snapshot in (fit_tastes(dataset_of(histories), fitted), Snapshot({}, {})):
        tastes = Tastes(snapshot)
        assert tastes.count == 0
        assert len(tastes.of_item(0, ITEMS[0])) == len(tastes.of_user(loving([0]), SCALES)) == 0


def test_an_item_is_broken_down_by_its_likes_or_else_its_description(tastes):
    boho, goth = tastes.labels.index("Boho"), tastes.labels.index("Goth")
    assert tastes.of_item(0, ITEMS[0])[boho] > 0.9
    assert tastes.of_item(CROSSOVER, ITEMS[CROSSOVER])[[boho, goth]].min() > 0.35
    for row in (CROSSOVER + 1, 10_000):
        shares = tastes.of_item(row, ITEMS[-1])
        assert shares[goth] > 0.8
        assert shares.sum() == pytest.approx(1)
    assert tastes.of_item(10_000, {"id": "bare"}) == pytest.approx([0.2] * 5, abs=0.04)


def test_a_user_is_broken_down_by_their_likes(tastes):
    boho, goth = tastes.labels.index("Boho"), tastes.labels.index("Goth")
    shares = tastes.of_user(loving([0, 1, 2, EACH, 10_000]), SCALES)
    assert shares[[boho, goth]] == pytest.approx([0.75, 0.25], abs=0.03)
    assert shares.sum() == pytest.approx(1)
    assert tastes.of_user(loving([10_000]), SCALES, lambda row: ITEMS[-1])[goth] > 0.9
    assert tastes.of_user(NO_EVENTS, SCALES) == pytest.approx([0.2] * 5, abs=0.04)


def test_a_mix_leads_with_what_belongs_to_both(tastes):
    scores = tastes.mix_scores([tastes.labels.index("Boho"), tastes.labels.index("Goth")])
    order = np.argsort(-scores)
    assert scores.dtype == np.float32
    assert order[0] == CROSSOVER
    assert set(order[1 : 1 + 2 * EACH]) == set(range(2 * EACH))


@pytest.mark.parametrize("taste", [-1, 5])
def test_an_unknown_taste_is_refused(tastes, taste):
    with pytest.raises(InvalidInputError, match="not one of the 5 tastes"):
        tastes.mix_scores([0, taste])


def test_what_counts_as_a_like():
    events = history(
        *[(0, Kind.RATING, 3), (0, Kind.RETURN, 0)],
        *[(1, Kind.RATING, 1), (1, Kind.PURCHASE, 0)],
        *[(2, Kind.PURCHASE, 0), (2, Kind.RETURN, 0)],
        *[(3, Kind.DISMISS, 0), (3, Kind.CART, 0), (3, Kind.VIEW, 0)],
        (4, Kind.VIEW, 0),
    )
    liked = liked_positions(events, np.zeros(len(events), int), SCALES)
    assert events["item"][liked].tolist() == [0, 3]


@pytest.mark.parametrize("share", [1, 0.5, 0.05])
def test_exemplars_are_the_best_eligible_items_within_the_head_or_beyond(
    fitted, monkeypatch, share
):
    monkeypatch.setattr("styletwins.recommender.tastes._HEAD", 12)
    tastes, eligible = Tastes(fitted), np.random.default_rng(0).random(len(ITEMS)) < share
    order = np.argsort(-tastes.exemplar_scores(0), kind="stable").astype(np.int32)
    rows, _ = tastes.exemplars(0, eligible, order[:1], 5)
    assert rows.tolist() == [row for row in order[1:] if eligible[row]][:5]
