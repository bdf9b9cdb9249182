import numpy as np
import pytest

from styletwins.model.features import Features, fit_features


def fitted(records, **options):
    return Features(fit_features(records, **options))


@pytest.mark.parametrize("records", [[], [{}], [{"id": "a"}, {"id": "b", "url": "/b"}]])
def test_records_without_descriptions_have_no_features(records):
    features = fitted(records)
    assert features.transform([{"id": "c", "title": "Red dress"}]).shape == (1, 0)


@pytest.mark.parametrize(
    "describe",
    [
        lambda word: {"title": f"A {word.upper()} thing"},
        lambda word: {"description": f"Made of {word}."},
        lambda word: {"categories": [word]},
        lambda word: {"tags": [word, "new"]},
        lambda word: {"attributes": {"fabric": word}},
        lambda word: {"attributes": {word: True}},
        lambda word: {"country": word},
    ],
)
def test_every_field_tells_records_apart(describe):
    features = fitted([describe(word) for word in ["wool", "silk", "denim"] * 5])
    wool, again, silk = features.transform([describe(word) for word in ["wool", "wool", "silk"]])
    assert np.array_equal(wool, again)
    assert np.linalg.norm(wool - silk) > 0.5


def test_near_numbers_are_near_and_outliers_are_bounded():
    features = fitted([{"age": age} for age in range(18, 80)])
    ages = [30, 31.5, 70, 79, 10**12]
    young, near, old, oldest, outlier = features.transform([{"age": age} for age in ages])
    assert 0 < np.linalg.norm(young - near) < np.linalg.norm(young - old) / 3
    assert np.array_equal(oldest, outlier)


def test_missing_and_unseen_values_add_nothing():
    features = fitted([{"country": "fr", "age": age} for age in range(40)] + [{}])
    unknown = [{}, {"country": "jp"}, {"age": "old"}, {"age": 10**400}, {"sizes": []}]
    assert not features.transform(unknown).any()
    known, with_unseen = features.transform([{"age": 7}, {"age": 7, "source": "ad"}])
    assert known.any()
    assert np.array_equal(known, with_unseen)


def test_width_is_capped_and_rows_have_unit_mean_square():
    rng = np.random.default_rng(0)
    records = [{"tags": [f"t{tag}" for tag in rng.choice(200, 4)]} for _ in range(500)]
    rows = fitted(records, width=16).transform(records)
    assert rows.shape == (500, 16)
    assert rows.dtype == np.float32
    assert (rows**2).sum(axis=1).mean() == pytest.approx(1, abs=0.01)


def test_a_few_described_items_are_found_among_many_bare_ones():
    records = [{"id": str(row)} for row in range(50_000)]
    records[101]["tags"] = records[40_003]["tags"] = ["wool"]
    rows = Features(fit_features(iter(records))).transform(records)
    assert np.flatnonzero(rows.any(axis=1)).tolist() == [101, 40_003]
