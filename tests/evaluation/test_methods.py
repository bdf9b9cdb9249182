"""Each classic method on an example small enough to work by hand."""

import math
from itertools import islice

import numpy as np
import pytest

from styletwins.domain.events import NO_EVENTS, Event, Kind
from styletwins.evaluation.matrices import Ratings
from styletwins.evaluation.methods.biases import Biases
from styletwins.evaluation.methods.content import Content
from styletwins.evaluation.methods.counts import Counts, popularity, trending
from styletwins.evaluation.methods.factorization import (
    MAX_SWEEPS,
    Factorization,
    coordinate_descent,
    gradient_descent,
)
from styletwins.evaluation.methods.neighbours import ItemNeighbours, Pearson, UserNeighbours
from styletwins.evaluation.model import Shopper
from tests.evaluation.shops import from_grid, in_given_order, newcomer, rating, two_camps

STRANGER = Shopper(NO_EVENTS, {})
# Less each user's mean: [1, -1, ., .], [1, -1, 1, -1], [2, 0, -2, .], [-2, 2, 0, .]
GRID = [[5, 3, 0, 0], [4, 2, 4, 2], [5, 3, 1, 0], [1, 5, 3, 0]]


def test_popularity_counts_a_user_and_item_once():
    events = [Event("ann", "hat", kind, 1) for kind in (Kind.VIEW, Kind.CART, Kind.PURCHASE)]
    events += [rating("ann", "bag", 5), rating("bob", "bag", 4)]
    assert popularity(in_given_order(events)).scores(STRANGER).tolist() == [1, 2]


def test_a_count_halves_with_each_half_life():
    counts = Counts(np.array([0, 0, 1]), n_items=2, half_life=1)
    assert counts.scores(STRANGER).tolist() == [0.25 + 0.5, 1]
    counts.record(from_grid([[5, 0]]).events)
    assert counts.scores(STRANGER).tolist() == [0.375 + 1, 0.5]


def test_trending_follows_a_change_of_fashion_and_popularity_does_not():
    events = [rating(at, "old" if at < 2600 else "new", 5, at) for at in range(3000)]
    dataset = in_given_order(events)
    assert popularity(dataset).scores(STRANGER).argmax() == 0
    assert trending(dataset).scores(STRANGER).argmax() == 1


def test_content_adds_liked_descriptions_and_subtracts_disliked_ones():
    tags = [["red", "silk"], ["blue", "wool"], ["red", "wool"], ["blue", "silk"]]
    items = [{"id": str(row), "tags": pair} for row, pair in enumerate(tags)]
    dataset = in_given_order([rating("ann", 0, 5), rating("ann", 1, 3), rating("ann", 2, 1)], items)
    # Every tag is as rare as every other, so the profile is (silk − wool) / √2.
    scores = Content(dataset).scores(Shopper.trained(dataset, 0))
    assert scores == pytest.approx([0.5, -0.5, -0.5, 0.5])


def test_content_weighs_a_rare_word_above_a_common_one():
    titles = ["tartan dress", "tartan scarf", "linen dress", "satin dress"]
    items = [{"id": title, "title": title} for title in titles]
    dataset = in_given_order([rating("ann", 0, 5)], items)
    scores = Content(dataset).scores(Shopper.trained(dataset, 0))
    assert scores[1] > scores[2] > 0


def test_biases_are_shrunk_row_and_column_means():
    dataset = from_grid([[5, 3], [3, 1]])
    model = Biases(Ratings.of(dataset), dataset.scales, shrinkage=(2, 6))
    # μ = 3, b_user = ±2 / (2 + 2), b_item = ±2 / (2 + 6)
    assert model.stars(newcomer(dataset, 0), np.array([0, 1])) == pytest.approx([3.75, 3.25])
    assert model.stars(STRANGER, np.array([0, 1])) == pytest.approx([3.25, 2.75])


def test_user_neighbours_weigh_deviations_by_cosine():
    dataset = from_grid(GRID)
    ann, rows = Shopper.trained(dataset, 0), np.array([2, 3])
    second, third = 2 / (math.sqrt(2) * 2), 2 / (math.sqrt(2) * math.sqrt(8))
    expected = [4 + (second - 2 * third) / (second + third), 4 - 1]
    assert UserNeighbours(dataset).stars(ann, rows) == pytest.approx(expected)
    nearest_only = UserNeighbours(dataset, neighbours=1)
    assert nearest_only.stars(ann, rows) == pytest.approx([5, 3])
    assert nearest_only.scores(ann) == pytest.approx([1, -1, 1, -1])


def test_item_neighbours_weigh_the_users_own_deviations():
    dataset = from_grid(GRID)
    model, third = ItemNeighbours(dataset), Shopper.trained(dataset, 2)
    # Item 3's cosines to items 0, 1 and 2 are −1/√10, 1/√6 and −1/√5; only the second votes.
    assert model.stars(Shopper.trained(dataset, 0), np.array([3])) == pytest.approx([4 - 1])
    assert model.scores(third)[3] == pytest.approx(-2 / math.sqrt(10) + 2 / math.sqrt(5))
    assert model.stars(STRANGER, np.array([3])) == pytest.approx([38 / 12])


def test_pearson_correlates_shared_items_and_discounts_a_small_overlap():
    similarities = Pearson(from_grid([*GRID, [3, 3, 3, 3]])).similarities(2)
    with_last = np.corrcoef([5, 3, 1], [1, 5, 3])[0, 1]
    assert similarities == pytest.approx([2 / 52, 0, 3 / 53, with_last * 3 / 53, 0])


def test_coordinate_descent_reaches_the_shrunken_singular_values():
    grid = np.array([[5, 1, 2], [4, 2, 1], [1, 5, 4], [2, 3, 5]])
    rng = np.random.default_rng(0)
    p, q = np.zeros((4, 3)), rng.normal(size=(3, 3))
    list(islice(coordinate_descent(Ratings.of(from_grid(grid)), p, q, ridge=2.0), 300))
    u, s, vt = np.linalg.svd(grid, full_matrices=False)
    assert p @ q.T == pytest.approx(u * np.maximum(s - 2, 0) @ vt, abs=1e-4)


def test_one_step_of_gradient_descent():
    p, q = np.array([[1.0, 0.0]]), np.array([[2.0, 1.0]])
    next(gradient_descent(Ratings.of(from_grid([[5]])), p, q, rate=0.1, decay=0.5))
    # The error is 5 − 2 = 3.
    assert p[0] == pytest.approx([1 + 0.1 * (3 * 2 - 0.5), 0.1 * 3])
    assert q[0] == pytest.approx([2 + 0.1 * (3 * 1 - 1), 1 - 0.1 * 0.5])


@pytest.mark.parametrize("optimiser", [coordinate_descent, gradient_descent])
def test_factorization_finds_camps_and_stops_early_on_noise(optimiser):
    events = two_camps()
    dataset = in_given_order(events)
    model, rows = Factorization(dataset, optimiser), np.arange(dataset.n_items)
    own = np.array([int(item["id"]) % 2 == 0 for item in dataset.items])
    for shopper in (Shopper.trained(dataset, 0), newcomer(dataset, 0)):
        stars = model.stars(shopper, rows)
        assert stars[own].min() > stars[~own].max()

    levels = np.random.default_rng(0).integers(5, size=len(events))
    noise = [event._replace(level=level) for event, level in zip(events, levels, strict=True)]
    assert Factorization(in_given_order(noise), optimiser).sweeps < MAX_SWEEPS / 4
