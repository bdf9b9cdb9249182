"""Generations: swaps, failed trainings, and a store that changes under a running API."""

from itertools import islice

import numpy as np
import pytest

from styletwins.domain.errors import BrokenModelError, UnavailableError
from styletwins.engine import training
from styletwins.engine.keys import stored_keys
from styletwins.store import models
from styletwins.store.head import read_head
from styletwins.store.keys import digest_of
from tests.support.in_process import Api


def keys_of(server, api, pattern="*"):
    return list(server.client.scan_iter(f"{api.store.keys.prefix}:{pattern}", 1000))


def generations_in(server, api):
    return {key.split(b":")[-2].decode() for key in keys_of(server, api, "*:model:*")}


@pytest.fixture
def tiny(api):
    for user in range(6):
        api.rate(user, range(user, user + 4), 1 + user % 5)
    training.train_now(api.store)
    return api


def test_a_running_api_serves_a_generation_as_soon_as_it_is_published(tiny, redis_server):
    published = []
    for _ in range(3):
        facts = training.train_now(tiny.store)
        published.append(read_head(tiny.store).generation)
        tiny.get("/v1/recommendations", user=0)
        assert tiny.shop.mirror.view.model.generation == published[-1]
    assert tiny.get("/v1/status")["model"] == facts and facts["generation"] == 4
    assert generations_in(redis_server, tiny) == set(published[-2:])


def test_a_read_after_a_swap_solves_the_user_and_stores_the_vector_later(tiny):
    def stored():
        view, (state,) = tiny.shop.read([digest_of("0")])
        return state.profile_for(view.model.token)

    first = tiny.get("/v1/recommendations", user=0)
    assert stored() is None
    tiny.catch_up()
    assert stored() is not None and tiny.get("/v1/recommendations", user=0) == first


def test_mapped_files_serve_the_same_lists_and_only_one_generation_stays(
    trained, small_shop, tmp_path
):
    mapped = Api(trained.store, cache_folder=tmp_path)
    user = small_shop.users[0]["id"]
    trained.put("/v1/items", {"items": [{"id": n, "title": "Wool coat"} for n in range(1500)]})
    for path in ("/v1/recommendations", "/v1/twins"):
        assert mapped.get(path, user=user, n=500) == trained.get(path, user=user, n=500)
    training.train_now(trained.store)
    mapped.get("/v1/popular")
    assert len(list((tmp_path / "models").iterdir())) == 1


def test_a_non_finite_model_is_not_published(tiny, monkeypatch):
    before, train = read_head(tiny.store), training.train

    def spoiled(dataset):
        snapshot = train(dataset)
        snapshot.arrays["extra"] = np.array([1, np.inf])
        return snapshot

    monkeypatch.setattr(training, "train", spoiled)
    with pytest.raises(BrokenModelError):
        training.train_now(tiny.store)
    assert read_head(tiny.store) == before


def test_a_training_that_dies_halfway_changes_nothing_and_is_swept_up(
    tiny, redis_server, monkeypatch
):
    before, write = tiny.get("/v1/recommendations", user=0), models.write_generation

    def dying(store, fence, generation, blocks):
        write(store, fence, generation, islice(blocks, 1))
        raise UnavailableError("killed")

    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(models, "write_generation", dying)
        training.train_now(tiny.store)
    assert Api(tiny.store).get("/v1/recommendations", user=0) == before
    (orphan,) = generations_in(redis_server, tiny) - {read_head(tiny.store).generation}
    training.train_now(tiny.store)
    assert orphan not in generations_in(redis_server, tiny)


def test_a_lost_model_is_served_around_and_replaced(tiny, redis_server):
    redis_server.client.delete(*keys_of(redis_server, tiny, "*:model:*"))
    restarted = Api(tiny.store)
    assert restarted.get("/v1/recommendations", user=0)["source"] == "popular"
    training.train_now(tiny.store)
    assert restarted.get("/v1/recommendations", user=0)["source"] == "personal"


def test_a_flush_under_a_running_api_empties_it_and_keeps_its_key(tiny, redis_server):
    (key,) = stored_keys(tiny.store)
    api = Api(tiny.store, keys=(), credential=key)
    redis_server.client.delete(*keys_of(redis_server, tiny))
    assert api.ids("/v1/recommendations", user=0) == []
    api.rate("ann", ["new"], 5)
    assert api.ids("/v1/popular") == ["new"] == [e["item"] for e in tiny.events_of("ann")]
    assert stored_keys(tiny.store) == [key]


def test_a_restore_under_a_running_api_does_not_confuse_rows(tiny, redis_server):
    client = redis_server.client
    backup = {key: client.dump(key) for key in keys_of(redis_server, tiny)}
    before = tiny.get("/v1/recommendations", user=0)
    tiny.rate(0, ["lost"], 5)
    training.train_now(tiny.store)
    tiny.get("/v1/popular")
    client.delete(*keys_of(redis_server, tiny))
    for key, dump in backup.items():
        client.restore(key, 0, dump)
    other = Api(tiny.store)
    other.rate("ann", ["found"], 5)
    assert [event["item"] for event in tiny.events_of("ann")] == ["found"]
    assert tiny.get("/v1/recommendations", user=0, exclude="found") == before
