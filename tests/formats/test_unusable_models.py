"""A generation that this release cannot read is served around, and trained anew."""

import shutil

import orjson
import pytest

from styletwins.engine.training import train_now
from styletwins.store.head import read_head
from tests.support.in_process import Api
from tests.support.processes import wait_for
from tests.support.service import START_SECONDS, Service


def of_another_layout(manifest):
    return orjson.dumps(manifest | {"meta": manifest["meta"] | {"layout": 0}})


def without_an_array(manifest):
    return orjson.dumps(manifest).replace(b"user.digest", b"user.renamed")


def spoil(server, store, change):
    key = store.keys.block(read_head(store).generation, 0)
    server.client.set(key, change(orjson.loads(server.client.get(key))))


def source(api):
    listed = api.get("/v1/recommendations", user="ann")
    assert len(listed["items"]) == 10
    return listed["source"]


@pytest.mark.parametrize("change", [of_another_layout, without_an_array, lambda _: b"\xff"])
def test_the_api_serves_and_takes_writes(trained, redis_server, small_shop, tmp_path, change):
    spoil(redis_server, trained.store, change)
    api = Api(trained.store, cache_folder=tmp_path)
    api.rate("ann", [small_shop.items[0]["id"]], 5)
    assert source(api) == "popular" and len(api.events_of("ann")) == 1


def test_a_damaged_generation_can_be_replaced(api, redis_server):
    api.rate("bob", range(12), 5)
    api.rate("ann", [0], 5)
    train_now(api.store)
    spoil(redis_server, api.store, lambda _: b"\xff")
    train_now(api.store)
    assert source(api) == "personal"


def test_the_worker_trains_anew_unasked(trained, redis_server, small_shop, tmp_path):
    trained.rate("ann", [small_shop.items[0]["id"]], 5)
    spoil(redis_server, trained.store, of_another_layout)
    with Service(tmp_path, redis_url=redis_server.url, prefix=trained.store.keys.prefix) as service:
        wait_for(lambda: source(service.client) == "personal", "a new model", START_SECONDS)
        assert "unusable model" in service.log and "Traceback" not in service.log


def test_a_damaged_or_full_cache_folder_is_done_without(trained, small_shop, tmp_path, monkeypatch):
    trained.rate("ann", [small_shop.items[0]["id"]], 5)
    Api(trained.store, cache_folder=tmp_path / "damaged")
    next(tmp_path.rglob("0.npy")).write_bytes(b"")
    assert source(Api(trained.store, cache_folder=tmp_path / "damaged")) == "personal"

    full = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    assert source(Api(trained.store, cache_folder=tmp_path / "full")) == "personal"
    assert not list((tmp_path / "full").rglob("*.npy"))
