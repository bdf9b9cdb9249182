import numpy as np

from tests.catalogue.shelf import catalogue_of, put


def ranking(catalogue, *rows):
    order = np.argsort(-catalogue.similar_scores(rows), kind="stable")
    return [row for row in order.tolist() if row not in rows]


def test_text_scores_are_tf_idf_cosines():
    texts = ["red wool coat", "red red hat", "wool coat belt", "blue hat", "red sock"]
    vocabulary = sorted({word for text in texts for word in text.split()})
    counts = np.array([[text.split().count(word) for word in vocabulary] for text in texts])
    vectors = np.sqrt(counts) * np.log1p(len(texts) / (counts > 0).sum(axis=0))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    catalogue = catalogue_of(*({"description": text} for text in texts))
    scores = catalogue.similar_scores([0])
    assert scores.dtype == np.float32
    np.testing.assert_allclose(scores / scores[0], vectors @ vectors[0], atol=1e-6)


def test_labels_attributes_and_plurals_all_count():
    catalogue = catalogue_of(
        {"title": "Dress", "tags": ["Boho"], "categories": ["Eve"], "attributes": {"brand": "X"}},
        {"title": "dresses"},
        {"tags": ["boho"]},
        {"categories": ["eve"]},
        {"attributes": {"brand": ["x", "y"]}},
        {"title": "Hat", "attributes": {"size": "X"}},
    )
    assert (catalogue.similar_scores([0]) > 0).tolist() == [True] * 5 + [False]


def test_nearer_prices_come_first():
    prices = [50, 900, "55", 10, 80]
    catalogue = catalogue_of(*({"attributes": {"price": price}} for price in prices), {})
    assert ranking(catalogue, 0) == [2, 4, 3, 1, 5]


def test_the_main_fabric_matters_most_in_fractions_or_percentages():
    blends = [{"wool": 80, "nylon": 20}, {"cotton": 80, "nylon": 20}, {"wool": 75, "silk": 25}]
    blends += [{"silk": 100}, {"wool": 10, "cotton": 90}]
    for unit in (1, 0.01):
        items = [{"attributes": {name: unit * x for name, x in blend.items()}} for blend in blends]
        assert ranking(catalogue_of(*items), 0) == [2, 1, 4, 3]


def test_a_cart_prefers_what_resembles_all_of_it():
    titles = ["linen shirt", "leather boot", "linen hat", "linen boot", "sock"]
    assert ranking(catalogue_of(*({"title": title} for title in titles)), 0, 1) == [3, 2, 4]


def test_bare_items_and_extreme_numbers_score_finitely():
    numbers = [1e308, -1e308, 0, 5e-324]
    catalogue = catalogue_of({}, *({"attributes": {"x": x, "same": 1}} for x in numbers))
    assert not catalogue.similar_scores([0]).any()
    scores = catalogue.similar_scores(np.arange(5, dtype=np.int32))
    assert ((scores >= 0) & (scores <= 1)).all()


def test_scores_follow_changes():
    catalogue = catalogue_of({"title": "wool coat"}, {"title": "wool hat"}, {"title": "sock"})
    assert ranking(catalogue, 0) == [1, 2]
    put(catalogue, {1: {"title": "hat"}, 2: {"title": "coat"}, 3: {"title": "wool coat"}})
    assert ranking(catalogue, 0) == [3, 2, 1]
