import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.catalogue.shelf import catalogue_of, found, put


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("SHOES", "shoe"),
        ("dresses", "dress"),
        ("accessories", "accessory"),
        ("hoodies", "hoodie"),
        ("watches", "watch"),
        ("scarves", "scarf"),
        ("knives", "knife"),
        ("women", "woman"),
        ("Men's", "men"),
        ("Levi’s", "levis"),
        ("Crème Brûlée", "creme brulee"),
        ("Søstrene Łódź", "sostrene lodz"),
        ("Straße", "STRASSE"),
        ("T-shirts", "t shirt"),
        ("Acme™", "acme"),
        ("ＡＢＣ", "abc"),
        ("Платье", "платье"),
        ("साड़ी", "साड़ी"),
    ],
)
def test_case_accents_and_plurals_do_not_matter(one, other):
    catalogue = catalogue_of({"title": f"Blue {one}"}, {"title": f"Blue {other}"}, {"title": "Hat"})
    assert found(catalogue, one) == found(catalogue, other) == {0: 1, 1: 1}


@pytest.mark.parametrize(("query", "title"), [("cap", "Capes"), ("organ", "Organic"), ("is", "I")])
def test_lookalike_words_do_not_match(query, title):
    assert found(catalogue_of({"title": title}), query) == {}


def test_tiers():
    catalogue = catalogue_of(
        {"title": "Toy Story (1995)"},
        {"title": "Toy Story 2 (1999)"},
        {"title": "A Story", "tags": ["toys"]},
        {"title": "Chucky", "description": "The story of a toy."},
        {"title": "Toy Soldiers", "aliases": ["TS-1"]},
        {"title": "Matrix, The (1999)"},
    )
    assert found(catalogue, "toy story") == {0: 2, 1: 1, 2: 1, 3: 0}
    assert found(catalogue, "Toy Story (1995)") == {0: 2}
    assert found(catalogue, "the matrix") == {5: 2}
    assert found(catalogue, " TS-1 ")[4] == found(catalogue, "#3")[3] == 2


def test_any_word_will_do_only_when_nothing_has_all():
    catalogue = catalogue_of({"title": "Red hat"}, {"title": "Red coat"}, {"title": "Blue sock"})
    assert found(catalogue, "coat red") == {1: 1}
    assert found(catalogue, "blue coat") == {1: 0, 2: 0}


def test_only_the_last_word_may_be_a_prefix():
    catalogue = catalogue_of({"title": "Running shoe"}, {"title": "Runner's shorts"})
    assert found(catalogue, "runn") == {}
    assert found(catalogue, "runn", prefix=True) == {0: 1, 1: 1}
    assert found(catalogue, "running sho", prefix=True) == {0: 1}


def test_scripts_without_spaces():
    titles = ["红色连衣裙", "蓝色衣服", "赤いワンピースM", "여름원피스", "เสื้อยืดสีแดง"]
    catalogue = catalogue_of(*({"title": title} for title in titles))
    queries = {"连衣裙": {0}, "衣": {0, 1}, "ﾜﾝﾋﾟｰｽ": {2}, "원피스": {3}, "สีแดง": {4}}
    assert {query: set(found(catalogue, query)) for query in queries} == queries
    assert found(catalogue, "红色连衣裙") == {0: 2}


@pytest.mark.parametrize("query", ['"red', "red*", "red NOT", "^red", "(red", "headline:red"])
def test_query_syntax_is_only_text(query):
    catalogue = catalogue_of({"title": "Red hat"}, {"title": "Reddish hat"})
    assert set(found(catalogue, query)) == {0}


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text(), st.booleans())
def test_any_title_with_a_word_finds_itself(text, prefix):
    title = f"hat {text}"
    catalogue = catalogue_of({"title": title})
    assert found(catalogue, title, prefix) == {0: 2}
    assert set(found(catalogue, text + "\ud800", prefix)) <= {0}


def test_a_very_long_query_is_answered():
    query = " ".join(f"word{number}" for number in range(5000))
    assert found(catalogue_of({"title": "word1"}), query) == {0: 0}


def test_search_follows_changes_at_once():
    catalogue = catalogue_of({"title": "Red hat"}, {"title": "Red coat"})
    assert set(found(catalogue, "red")) == {0, 1}
    put(catalogue, {0: {"title": "Blue hat"}, 1: {"title": "Red coat", "deleted": True}})
    put(catalogue, {2: {"title": "Red"}})
    assert found(catalogue, "red") == {2: 2}
    assert found(catalogue, "blue hat") == {0: 2}
