import numpy as np
import pytest

from styletwins.model.index import MAX_DEPTH, VectorIndex
from styletwins.model.index_building import MIN_ROWS, build_index

N_ROWS, WIDTH = 60_000, 20


def draw(random, count):
    """Overlapping clusters, with long-tailed lengths."""
    centres = np.random.default_rng(0).standard_normal((40, WIDTH))
    points = centres[random.integers(40, size=count)] + random.standard_normal((count, WIDTH))
    lengths = random.lognormal(-2, 0.4, (count, 1))
    return (points * lengths * np.arange(1, WIDTH + 1) ** -0.5).astype(np.float32)


class Table:
    def __init__(self):
        random = np.random.default_rng(1)
        self.vectors = draw(random, N_ROWS)
        self.popularity = random.exponential(0.02, N_ROWS).astype(np.float32)
        self.arrays = build_index(self.vectors, draw(random, 500), "x.", self.popularity)
        for array in self.arrays.values():
            array.flags.writeable = False
        self.index = VectorIndex.stored(self.arrays, "x.")
        self.queries = draw(random, 60)

    def recall(self, allowed, popularity):
        boosts, hits = self.index.boosts(popularity), []
        for query in self.queries:
            rows, scores = self.index.candidates(self.vectors, query, allowed, 10, boosts)
            exact = self.vectors @ query + popularity
            assert allowed[rows].all()
            assert (np.diff(rows) > 0).all()
            np.testing.assert_allclose(scores, exact[rows], atol=1e-5)
            hits.append(np.isin(np.where(allowed, -exact, np.inf).argpartition(10)[:10], rows))
        return np.mean(hits)


@pytest.fixture(scope="module")
def table():
    return Table()


EVERY_ROW = np.ones(N_ROWS, np.bool_)


def test_a_small_table_has_no_index():
    vectors = np.ones((MIN_ROWS - 1, 4), np.float32)
    assert VectorIndex.stored(build_index(vectors, vectors, "x."), "x.") is None


def test_a_fraction_of_the_rows_gives_the_recall(table):
    assert table.index.plan[1] < N_ROWS / 4
    assert table.recall(EVERY_ROW, table.popularity) >= 0.97


def test_recall_holds_under_filters(table):
    by_chance = np.random.default_rng(2).random(N_ROWS) < 0.2
    by_direction = table.vectors[:, 0] > np.quantile(table.vectors[:, 0], 0.8)
    assert table.recall(by_chance, table.popularity) >= 0.97
    assert table.recall(by_direction, table.popularity) >= 0.97


def test_rows_that_became_popular_after_the_build_are_found(table):
    popularity = table.popularity.copy()
    popularity[::300] += 1
    assert table.recall(EVERY_ROW, popularity) >= 0.99


@pytest.mark.parametrize("n_allowed", [0, 3, 700, 9000, N_ROWS])
@pytest.mark.parametrize("k", [10, MAX_DEPTH, 20_000])
def test_there_are_always_enough_candidates(table, n_allowed, k):
    query = table.queries[0]
    allowed = np.zeros(N_ROWS, np.bool_)
    allowed[np.argsort(table.vectors @ query)[:n_allowed]] = True  # the last place it would look
    boosts = table.index.boosts(table.popularity)
    rows, _ = table.index.candidates(table.vectors, query, allowed, k, boosts)
    assert len(rows) >= min(k, n_allowed)
    assert allowed[rows].all()


def test_the_mask_may_be_longer_or_shorter_than_the_index(table):
    query = table.queries[0]
    vectors = np.vstack([table.vectors, np.tile(query, (3, 1))])
    boosts = table.index.boosts(np.append(table.popularity, [0, 0, 0]))
    allowed = np.append(EVERY_ROW, [True, False, True, True])
    rows, _ = table.index.candidates(vectors, query, allowed, 10, boosts)
    assert rows[rows >= N_ROWS].tolist() == [N_ROWS, N_ROWS + 2]
    rows, _ = table.index.candidates(vectors, query, allowed[:30_000], 10, boosts)
    assert len(rows) >= 10
    assert rows.max() < 30_000


def test_a_table_and_queries_of_zeros_still_give_candidates():
    vectors = np.zeros((MIN_ROWS, 3), np.float32)
    index = VectorIndex.stored(build_index(vectors, vectors, ""), "")
    boosts = index.boosts(vectors[:, 0])
    rows, scores = index.candidates(vectors, vectors[0], EVERY_ROW, 10, boosts)
    assert len(rows) >= 10
    assert not scores.any()
