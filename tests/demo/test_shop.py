from collections import Counter
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest

from styletwins.demo.shop import generate_shop
from styletwins.domain.events import Kind
from styletwins.domain.schemas import ItemSchema, UserSchema, load
from styletwins.domain.times import now_ms


@pytest.fixture(scope="module")
def shop():
    return generate_shop(seed=3, n_items=300, n_users=200)


def test_the_seed_decides_the_shop():
    first, again, other = (generate_shop(seed, 30, 10, until_ms=10**12) for seed in (1, 1, 2))
    assert (first.items, first.users) == (again.items, again.users)
    assert np.array_equal(first.events.events, again.events.events)
    assert first.items != other.items


def test_items_and_users_pass_the_validator(shop):
    assert (len(shop.items), len(shop.users)) == (300, 200)
    assert [load(ItemSchema(), item) for item in shop.items] == shop.items
    assert [load(UserSchema(), user) for user in shop.users] == shop.users


def test_every_image_is_a_small_svg(shop):
    for item in shop.items:
        kind, _, drawing = item["image"].partition(",")
        assert kind == "data:image/svg+xml"
        assert len(drawing) < 1500
        assert ElementTree.fromstring(unquote(drawing)).tag == "{http://www.w3.org/2000/svg}svg"


def test_no_two_garments_have_one_title(shop):
    assert len({item["title"] for item in shop.items}) == len(shop.items)


def test_colourways_share_a_design(shop):
    groups = Counter(
        (item["group"], item["title"].split(" in ")[0]) for item in shop.items if "group" in item
    )
    assert len(groups) == len({group for group, _ in groups}) > 10
    assert max(groups.values()) == 3


def test_events_are_of_every_kind_and_in_the_past(shop):
    events = shop.events.events
    assert set(events["kind"]) == set(Kind)
    assert np.all(np.diff(events["at"]) >= 0)
    assert events["at"][-1] <= now_ms()


def test_shoppers_keep_to_a_few_styles_and_rate_those_higher(shop):
    style_of = {item["id"]: item["tags"][0] for item in shop.items}
    styles = np.array([style_of[item] for item in shop.events.item_ids])
    in_favourite, in_others = [], []
    for user in range(len(shop.events.user_ids)):
        events = shop.events.events[shop.events.owners == user]
        favourite = Counter(styles[events["item"]]).most_common(1)[0][0]
        ratings = events[events["kind"] == Kind.RATING]
        is_favourite = styles[ratings["item"]] == favourite
        in_favourite += list(ratings["level"][is_favourite])
        in_others += list(ratings["level"][~is_favourite])
    assert len(in_favourite) > len(in_others) / 2
    assert np.mean(in_favourite) > np.mean(in_others) + 0.5
