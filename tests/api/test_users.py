"""Descriptions, merging, erasure and retention."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from styletwins.domain.errors import UnavailableError
from styletwins.engine import bulk, training
from styletwins.engine.erasure import forget_idle_users
from styletwins.engine.merging import finish_merges
from styletwins.store.keys import digest_of
from styletwins.store.models import read_blocks
from styletwins.store.store import Store
from tests.support.in_process import Api


def merge(api, guest, user):
    return api.request("POST", "/v1/users/merge", {"from": guest, "into": user}).status_code


def ratings(api, user):
    return {event["item"]: event["rating"] for event in api.events_of(user)}


def totals(api):
    status = api.get("/v1/status")
    return status["users"], status["events"]


def stored_bytes(client, prefix):
    client.config_set("rdbcompression", "no")
    return b"".join(key + client.dump(key) for key in client.scan_iter(f"{prefix}:*", 1000))


def test_put_replaces_the_description_and_keeps_the_events(api):
    api.rate("ann", ["a"], 5)
    api.put("/v1/users", {"id": "ann", "attributes": {"age": 30}, "handle": "annie"})
    api.put("/v1/users", {"users": [{"id": "ann", "discoverable": False}]})
    user = api.get("/v1/users", user="ann")
    assert (user["attributes"], user["discoverable"], user["events"]) == ({}, False, 1)
    assert api.refusal("GET", "/v1/users", user="bob")[0] == 404


def test_a_merge_keeps_the_latest_of_both_and_takes_late_events(any_store):
    api = Api(any_store)
    api.rate("guest", ["a", "b"], 1, at=200)
    api.rate("ann", ["a"], 5, at=100)
    api.rate("ann", ["b"], 5, at=300)
    assert merge(api, "guest", "ann") == merge(api, "guest", "ann") == 200
    api.post(
        "/v1/events", {"events": [{"user": u, "item": u, "rating": 3} for u in ("guest", "ann")]}
    )
    assert ratings(api, "ann") == {"a": 1, "b": 5, "guest": 3, "ann": 3}
    assert totals(api) == (1, 4)


def test_merges_chain_but_never_join_two_accounts(api):
    api.rate("first", ["a"], 5)
    assert merge(api, "first", "second") == merge(api, "second", "ann") == 200
    assert merge(api, "ann", "first") == merge(api, "ann", "ann") == 200
    assert merge(api, "first", "bob") == 422
    api.rate("first", ["b"], 4)
    assert (ratings(api, "ann"), totals(api)) == ({"a": 5, "b": 4}, (1, 2))


def test_a_merge_adds_the_guests_attributes_but_not_their_handle(api):
    api.put("/v1/users", {"id": "guest", "attributes": {"source": "ad", "age": 1}, "handle": "g"})
    api.put("/v1/users", {"id": "ann", "attributes": {"age": 30}})
    merge(api, "guest", "ann")
    user = api.get("/v1/users", user="ann")
    assert user["attributes"] == {"source": "ad", "age": 30} and "handle" not in user


@pytest.mark.parametrize("finisher", ["retry", "worker", "erasure"])
@pytest.mark.parametrize("writes_before_the_fault", [1, 2])
def test_an_interrupted_merge_is_finished(api, monkeypatch, writes_before_the_fault, finisher):
    api.rate("guest", ["a"], 1)
    api.rate("ann", ["b"], 5)
    write, writes = Store.write, count()

    def failing(store, scripts):
        if next(writes) >= writes_before_the_fault:
            raise UnavailableError("gone")
        return write(store, scripts)

    with monkeypatch.context() as patch:
        patch.setattr(Store, "write", failing)
        assert merge(api, "guest", "ann") == 503
    if finisher == "erasure":
        api.delete("/v1/users", user="ann")
        assert totals(api) == (0, 0)
    else:
        merge(api, "guest", "ann") if finisher == "retry" else finish_merges(api.store)
        assert (ratings(api, "ann"), totals(api)) == ({"a": 1, "b": 5}, (1, 2))


def test_opposite_merges_at_once_lose_nothing(api):
    pairs = [(f"a{n}", f"b{n}") for n in range(25)]
    for pair in pairs:
        for user in pair:
            api.rate(user, [user], 5)
    with ThreadPoolExecutor(2) as pool:
        for a, b in pairs:
            list(pool.map(lambda pair: merge(api, *pair), [(a, b), (b, a)]))
    finish_merges(api.store)
    assert all(ratings(api, a) == ratings(api, b) == {a: 5, b: 5} for a, b in pairs)
    assert totals(api) == (25, 50)


@pytest.mark.parametrize("named", ["ann-secret", "guest-secret"])
def test_after_erasure_nothing_holds_the_user(trained, small_shop, redis_server, named):
    before = totals(trained)
    liked = [item["id"] for item in small_shop.items[:20]]
    for user in ("guest-secret", "ann-secret", "twin"):
        trained.rate(user, liked, 5, at=1000)
    trained.put(
        "/v1/users", {"id": "ann-secret", "handle": "secret", "attributes": {"a": "secret"}}
    )
    merge(trained, "guest-secret", "ann-secret")
    training.train_now(trained.store)
    browser = trained.browser_of("ann-secret")
    assert trained.get("/v1/twins", user="twin")["twins"][0]["user"] == "ann-secret"

    trained.delete("/v1/users", user=named)
    for user in ("guest-secret", "ann-secret"):
        trained.rate(user, liked, 5, at=2000)
        assert trained.refusal("GET", "/v1/users", user=user)[0] == 404
    assert bulk.import_users(trained.store, [{"id": "ann-secret"}]) == [(0, "this user was erased")]
    assert browser.refusal("GET", "/v1/popular")[0] == 401
    assert "secret" not in str(trained.get("/v1/twins", user="twin", n=1000))
    assert b"secret" not in stored_bytes(redis_server.client, trained.store.keys.prefix)
    assert totals(trained) == (before[0] + 1, before[1] + 20)

    trained.rate("ann-secret", ["fresh start"], 4)
    assert ratings(trained, "ann-secret") == {"fresh start": 4}


def test_erasure_beats_a_training_in_progress(trained, small_shop, monkeypatch):
    erased, kept = (user["id"] for user in small_shop.users[:2])
    for user in (erased, kept):
        trained.put("/v1/users", {"id": user})
        trained.rate(user, [item["id"] for item in small_shop.items[:5]], 5)
    train = training.train

    def train_while_erasing(dataset):
        trained.delete("/v1/users", user=erased)
        return train(dataset)

    monkeypatch.setattr(training, "train", train_while_erasing)
    training.train_now(trained.store)
    view, _ = trained.shop.read(())
    model = b"".join(read_blocks(trained.store, view.model.generation))
    assert digest_of(kept) in model and digest_of(erased) not in model


def test_idle_users_are_forgotten_with_their_merged_ids(api, redis_server):
    api.rate("guest", ["a"], 5)
    merge(api, "guest", "idle")
    time.sleep(0.01)
    since = time.monotonic()
    time.sleep(0.5)
    api.rate("active", ["a"], 5)
    assert forget_idle_users(api.store, (time.monotonic() - since) / 86_400) == 1
    assert totals(api) == (1, 1) and ratings(api, "active") == {"a": 5}
    assert len(redis_server.client.keys(f"{api.store.keys.prefix}:*:u:*")) == 1
