from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from styletwins.engine.user_changes import read_user
from styletwins.store.keys import digest_of
from tests.support.in_process import Api

RATING = {"user": "ann", "item": "gid://shop/Product/42", "rating": 4}


def counts(api):
    status = api.get("/v1/status")
    return status["users"], status["items"], status["events"]


def test_events_read_back_newest_first(any_store):
    api = Api(any_store)
    events = [
        {"user": 7, "item": "a", "rating": 3.5, "scale": "0.5..5/0.5", "at": 100},
        {"user": "7", "item": "b", "type": "view", "count": 1_000_000, "at": "2020-01-01"},
        {"user": "7", "item": "a", "type": "purchase", "at": 200},
    ]
    assert api.post("/v1/events", {"events": events}) == {"accepted": 3}
    assert api.events_of("7") == [
        {"user": "7", "item": "b", "type": "view", "count": 10**6, "at": "2020-01-01T00:00:00Z"},
        {"user": "7", "item": "a", "type": "purchase", "count": 1, "at": "1970-01-01T00:03:20Z"},
        {**events[0], "user": "7", "type": "rating", "at": "1970-01-01T00:01:40Z"},
    ]
    assert api.get("/v1/events", user=7, n=1, offset=1)["events"][0]["type"] == "purchase"
    assert api.get("/v1/users", user=7)["counts"]["view"] == 1
    assert counts(api) == (1, 2, 3)


def test_the_latest_time_wins_and_then_the_later_arrival(api):
    for rating, at in [(2, 500), (1, 400), (3, 500), (3, 500)]:
        api.post("/v1/events", RATING | {"rating": rating, "at": at})
    assert [event["rating"] for event in api.events_of("ann")] == [3]
    assert counts(api) == (1, 1, 1)


@pytest.mark.parametrize(
    ("fault", "field"),
    [
        ({"rating": 6}, "rating"),
        ({"rating": 4.5}, "rating"),
        ({"rating": "4"}, "rating"),
        ({"rating": None}, "rating"),
        ({"user": "a\x00"}, "user"),
        ({"item": ""}, "item"),
        ({"type": "like"}, "type"),
        ({"type": "view"}, "rating"),
        ({"at": "yesterday"}, "at"),
        ({"scale": "1..100"}, "scale"),
        ({"stars": 4}, "stars"),
    ],
)
def test_a_batch_with_an_invalid_event_names_it_and_stores_nothing(api, fault, field):
    status, message = api.refusal("POST", "/v1/events", {"events": [RATING, RATING | fault]})
    assert (status, message.split(":")[0]) == (422, f"events[1].{field}")
    assert counts(api) == (0, 0, 0)


def test_an_event_needs_a_user(api):
    batch = {"events": [RATING, {"item": "a", "rating": 1}]}
    assert api.refusal("POST", "/v1/events", batch)[1].startswith("events[1].user")
    assert counts(api) == (0, 0, 0)


def test_a_full_batch_is_stored_and_one_more_is_refused(api):
    events = [{"user": n % 700, "item": n // 7, "rating": 5} for n in range(10_001)]
    assert api.refusal("POST", "/v1/events", {"events": events})[0] == 422
    assert api.post("/v1/events", {"events": events[:-1]}) == {"accepted": 10_000}
    assert counts(api) == (700, 1429, 10_000)


def test_deleting_one_type_or_all(api):
    events = [{"user": "ann", "item": "a", "type": kind} for kind in ("view", "cart", "bookmark")]
    api.post("/v1/events", {"events": [*events, RATING]})
    api.delete("/v1/events", user="ann", item="a", type="cart")
    assert sorted(e["type"] for e in api.events_of("ann")) == ["bookmark", "rating", "view"]
    api.delete("/v1/events", user="ann", item="a")
    api.delete("/v1/events", user="nobody", item="a")
    assert [e["type"] for e in api.events_of("ann")] == ["rating"]
    assert counts(api) == (1, 2, 1)


def test_a_rating_stores_the_users_vector(trained, small_shop):
    trained.rate("ann", [small_shop.items[0]["id"], "new item"], 5)
    view, (state,) = trained.shop.read([digest_of("ann")])
    stored = state.profile_for(view.model.token)
    np.testing.assert_array_equal(stored, trained.shop.solved(view, state).profile)


def test_16_clients_on_one_user_leave_the_vector_of_the_final_history(trained, small_shop):
    apis = [trained, Api(trained.store)]
    items = [item["id"] for item in small_shop.items[:160]]

    def client(number):
        for item in items[number::16]:
            apis[number % 2].rate("ann", [item], 1 + number % 5)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(client, range(16)))
    assert sorted(event["item"] for event in trained.events_of("ann")) == sorted(items)
    view, state = trained.shop.mirror.view, read_user(trained.store, digest_of("ann"))
    fresh = trained.shop.solved(view, state).profile
    np.testing.assert_array_equal(state.profile_for(view.model.token), fresh)
