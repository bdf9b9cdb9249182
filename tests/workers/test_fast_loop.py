import time

import numpy as np
import pytest

from styletwins.store.lease import Lease
from styletwins_workers.fast_loop import FastLoop


@pytest.fixture
def lease(trained):
    lease = Lease(trained.store, trained.store.keys.lease)
    assert lease.take()
    with lease.kept():
        yield lease


@pytest.fixture
def step(trained, lease):
    loop = FastLoop(trained.store, lease)

    def step(loop=loop):
        time.sleep(0.002)
        loop.step()
        trained.catch_up()

    return step


def count_of(api, item):
    entries = api.get("/v1/popular", by="all_time", n=1000)["items"]
    return next(entry["score"] for entry in entries if entry["item"] == item)


def expected(api, user, item):
    body = {"pairs": [{"user": user, "item": item}]}
    return api.post("/v1/predictions", body)["predictions"][0]["expected"]


def test_a_burst_of_buyers_makes_a_new_item_trend(trained, step):
    events = [{"user": f"u{n}", "item": "hit", "type": "purchase"} for n in range(150)]
    trained.post("/v1/events", {"events": events})
    time.sleep(0.002)
    assert trained.get("/v1/status")["worker"]["pending"] == 150
    step()
    assert "hit" in trained.ids("/v1/popular", n=3)
    assert trained.get("/v1/status")["worker"] == {"alive": True, "pending": 0, "lag_seconds": 0}


def test_a_user_and_item_count_once_whatever_is_repeated(trained, lease, step):
    trained.rate("ann", ["hit"], 5)
    step()
    once = count_of(trained, "hit")
    browser = trained.browser_of("ann")
    for kind in ("view", "cart", "view", "bookmark"):
        browser.post("/v1/events", {"item": "hit", "type": kind})
        step()
    step(FastLoop(trained.store, lease))
    assert count_of(trained, "hit") == once > 0


def test_new_items_learn_from_their_ratings(trained, small_shop, step):
    for user in small_shop.users[:30]:
        trained.rate(user["id"], ["good"], 5)
        trained.rate(user["id"], ["bad"], 1)
    judge = small_shop.users[40]["id"]
    assert expected(trained, judge, "good") == expected(trained, judge, "bad")
    step()
    assert expected(trained, judge, "good") > expected(trained, judge, "bad") + 1


def test_a_new_leader_arrives_at_the_same_item_vectors(trained, small_shop, lease, step):
    for user in small_shop.users[:10]:
        trained.rate(user["id"], ["good"], 5)
        step()
    before = expected(trained, "stranger", "good")
    step(FastLoop(trained.store, lease))
    np.testing.assert_allclose(expected(trained, "stranger", "good"), before, atol=0.02)


def test_a_new_user_becomes_a_twin(trained, small_shop, step):
    for user in ("ann", "bob"):
        trained.rate(user, [item["id"] for item in small_shop.items[:30]], 5)
        trained.rate(user, [item["id"] for item in small_shop.items[30:60]], 1)
    step()
    assert trained.get("/v1/twins", user="ann")["twins"][0]["user"] == "bob"


def test_a_worker_that_has_lost_its_lease_publishes_nothing(trained, step):
    trained.rate("ann", ["hit"], 5)
    step(FastLoop(trained.store, Lease(trained.store, trained.store.keys.lease)))
    assert count_of(trained, "hit") == 0
