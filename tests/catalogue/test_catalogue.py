import subprocess
import sys
from zlib import crc32

import numpy as np
import pytest

from styletwins.catalogue.cache import BoundedCache
from styletwins.catalogue.catalogue import Catalogue
from styletwins.domain.filters import Filter
from tests.catalogue.shelf import catalogue_of, found, put, shown


def test_an_empty_catalogue_answers_everything():
    catalogue = Catalogue()
    catalogue.warm()
    assert len(catalogue) == len(catalogue.checksums()) == len(catalogue.similar_scores([])) == 0
    assert shown(catalogue) == shown(catalogue, "price<5", tags=["a"]) == []
    assert found(catalogue, "dress") == {}
    assert catalogue.row_of("a") is catalogue.groups() is catalogue.redirects() is None


def test_apply_adds_and_replaces_rows():
    catalogue = catalogue_of({"title": "Old"}, {})
    revision = catalogue.revision
    put(catalogue, {0: {"title": "New"}, 1: {}, 2: {}})
    assert catalogue.ids == ["#0", "#1", "#2"]
    assert catalogue.item(0) == {"id": "#0", "title": "New"}
    assert catalogue.checksums().tolist() == [crc32(catalogue.document(row)) for row in range(3)]
    assert catalogue.revision > revision


def test_an_alias_shadows_the_row_with_that_id_until_it_is_given_up():
    catalogue = catalogue_of({"id": "sku"}, {"aliases": ["sku", "late", "#1"]}, {"id": "late"})
    assert (catalogue.row_of("sku"), catalogue.own_row("sku")) == (1, 0)
    assert catalogue.redirects().tolist() == [1, 1, 1]
    assert shown(catalogue) == [1]

    put(catalogue, {1: {"aliases": ["late"]}})
    assert catalogue.redirects().tolist() == [0, 1, 1]

    put(catalogue, {1: {"aliases": ["late"], "deleted": True}})
    assert catalogue.row_of("late") == 2
    assert catalogue.redirects() is None
    assert shown(catalogue) == [0, 2]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_an_alias_moves_between_items_in_either_order(order):
    catalogue = catalogue_of({"aliases": ["sku"]}, {})
    for row in order:
        put(catalogue, {row: {"aliases": ["sku"]} if row else {}})
    assert catalogue.row_of("sku") == 1


def test_groups_follow_changes_and_reuse_their_codes():
    catalogue = catalogue_of({"group": "a"}, {}, {"group": "a"}, {"group": "b"})
    assert catalogue.groups().tolist() == [0, -1, 0, 1]
    for turn in range(50):
        put(catalogue, {0: {"group": f"new {turn}"}})
    codes = catalogue.groups().tolist()
    assert len(set(codes)) == 4
    assert max(codes) <= 3
    put(catalogue, {0: {}, 2: {}, 3: {}})
    assert catalogue.groups() is None


@pytest.fixture(scope="module")
def shop():
    return catalogue_of(
        {
            "categories": ["Dresses"],
            "tags": ["red", "Silk"],
            "attributes": {"price": 59.9, "brand": "Acme", "sizes": ["S", "M"], "sale": True},
        },
        {
            "categories": ["Shoes"],
            "tags": ["red"],
            "attributes": {"price": "120", "brand": "Straße", "sizes": [38, 40], "sale": False},
        },
        {},
        {"categories": ["Shoes"], "available": False},
        {"categories": ["Shoes"], "deleted": True},
    )


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("price<=59.9", [0]),
        ("price<59.9", []),
        ("price>59.9", [1]),
        ("price>=0", [0, 1]),
        ("price=120.0", [1]),
        ("price!=120", [0, 2]),
        ("Brand=ACME", [0]),
        ("brand=strasse", [1]),
        ("brand!=acme", [1, 2]),
        ("brand>0", []),
        ("sizes=m", [0]),
        ("sizes!=M", [1, 2]),
        ("sizes>39", [1]),
        ("sale=true", [0]),
        ("sale=False", [1]),
        ("unknown=1", []),
        ("unknown!=1", [0, 1, 2]),
    ],
)
def test_conditions(shop, condition, rows):
    assert shown(shop, condition) == rows


def test_any_category_but_every_tag_and_condition(shop):
    assert shown(shop) == [0, 1, 2]
    assert shown(shop, categories=["shoes", "DRESSES", "hats"]) == [0, 1]
    assert shown(shop, tags=["red", "silk"]) == [0]
    assert shown(shop, "price>50", "price<100", tags=["red"]) == [0]
    assert shown(shop, tags=["shoes"]) == []


def test_a_repeated_filter_shares_one_read_only_mask(shop):
    mask = shop.eligible(Filter(tags=("red",)))
    assert mask is shop.eligible(Filter(tags=("red",)))
    assert mask.dtype == np.bool_
    assert not mask.flags.writeable


def test_the_cache_forgets_when_full_but_not_when_an_entry_is_replaced():
    cache = BoundedCache(100_000)
    cache.put("first", 1, 10)
    for _ in range(1000):
        cache.put("same", 2, 50_000)
    assert cache.get("first") == 1
    for key in range(100):
        cache.put(key, 3, 50_000)
    assert sum(cache.get(key) is not None for key in range(100)) <= 2


def test_importing_it_loads_no_heavy_library():
    code = "import sys, styletwins.catalogue.catalogue; print({'numba', 'scipy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
