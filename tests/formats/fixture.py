"""Write the fixture of today's store format: `python -m tests.formats.fixture`.

It is a backup of a small generated shop that holds every kind of record, with the API's replies
beside it. Once a format has been released, its fixture is never written again.
"""

import gzip
import time
from contextlib import closing
from pathlib import Path

import orjson

from styletwins.demo.shop import generate_shop
from styletwins.domain.events import KIND_NAMES
from styletwins.engine.generation import MODEL_LAYOUT
from styletwins.engine.keys import stored_keys
from styletwins.engine.training import train_now
from styletwins.runtime.backup import back_up
from styletwins.store.lease import Lease
from styletwins.store.store import FORMAT_VERSION
from styletwins_workers.fast_loop import FastLoop
from tests.support.in_process import Api, load_shop, new_store
from tests.support.redis_servers import RedisServer

FOLDER = Path(__file__).parent
OF_EVERY_KIND = "Zoë/1"


def replies_beside(backup):
    return backup.with_suffix(".json.gz")


def read_records(api, users, items):
    """All that the API tells of these ids, whatever the model."""

    def reply(path, **query):
        response = api.request("GET", path, **query)
        return response.json() if response.ok else response.status_code

    return {
        "users": {user: [reply("/v1/users", user=user), api.events_of(user)] for user in users},
        "items": {item: reply("/v1/items", item=item) for item in items},
        "counts": [api.get("/v1/status")[name] for name in ("users", "items", "events")],
    }


def read_scores(api, items):
    """Numbers from the model that do not change as time passes."""
    pairs = [{"user": OF_EVERY_KIND, "item": item} for item in items]
    predictions = api.post("/v1/predictions", {"pairs": pairs})["predictions"]
    twins = api.get("/v1/twins", user=OF_EVERY_KIND)["twins"]
    return [entry["expected"] for entry in predictions] + [twin["similarity"] for twin in twins]


def _add_every_kind_of_record(api, items):
    coat = {"id": "coat", "title": "Coat", "aliases": ["sku"], "group": "g", "available": False}
    api.put("/v1/items", coat | {"attributes": {"price": 9.5, "sizes": ["S", 40], "sale": True}})
    api.put("/v1/users", {"id": OF_EVERY_KIND, "handle": "zoe", "attributes": {"age": 30}})
    api.put("/v1/users", {"id": "shy", "discoverable": False})
    api.rate(OF_EVERY_KIND, items[:5], 4.5, scale="0.5..5/0.5", at="2024-01-01")
    api.rate(OF_EVERY_KIND, ["sku", "undescribed"], 2)
    for kind, item in zip(KIND_NAMES, items[5:], strict=False):
        if kind != "rating":
            api.post("/v1/events", {"user": "guest", "item": item, "type": kind, "count": 3})
    api.post("/v1/users/merge", {"from": "guest", "into": OF_EVERY_KIND})
    api.rate("erased", items[:2], 5)
    api.delete("/v1/users", user="erased")
    api.delete("/v1/items", item=items[0])


def write_fixture(store):
    shop, api = generate_shop(seed=1, n_items=24, n_users=16), Api(store)
    load_shop(store, shop)
    train_now(store)
    items = [item["id"] for item in shop.items]
    _add_every_kind_of_record(api, items)
    lease = Lease(store, store.keys.lease)
    assert lease.take()
    time.sleep(0.002)
    with lease.kept():
        FastLoop(store, lease).step()
    api.catch_up()

    users = [*(user["id"] for user in shop.users), OF_EVERY_KIND, "shy", "guest", "erased"]
    items += ["coat", "sku", "undescribed"]
    replies = {
        "key": stored_keys(store)[0],
        "layout": MODEL_LAYOUT,
        "records": read_records(api, users, items),
        "scores": read_scores(api, items),
    }
    backup = FOLDER / f"format-{FORMAT_VERSION}.backup"
    back_up(store, backup)
    replies_beside(backup).write_bytes(gzip.compress(orjson.dumps(replies), mtime=0))


if __name__ == "__main__":
    with RedisServer() as server, closing(new_store(server.url)) as store:
        write_fixture(store)
