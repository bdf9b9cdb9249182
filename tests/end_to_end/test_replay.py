"""What `styletwins evaluate` measures is what the service serves."""

import time
from itertools import islice

from styletwins.domain.events import KIND_NAMES, EventTable, Kind
from styletwins.engine import bulk
from styletwins.engine.generation import load_generation
from styletwins.engine.training import train_now
from styletwins.evaluation.methods.served import Served
from styletwins.evaluation.replay import walk
from styletwins.evaluation.splits import time_split
from styletwins.recommender.dataset import Dataset
from styletwins.store.head import read_head
from styletwins.store.lease import Lease
from styletwins_workers.fast_loop import FastLoop


def test_replay_and_http_give_the_same_lists(api, small_shop, monkeypatch):
    table, store = small_shop.events, api.store
    described = {item["id"]: item for item in small_shop.items}
    items = [{k: described[name][k] for k in ("id", "title", "tags")} for name in table.item_ids]
    attributes_of = {user["id"]: user.get("attributes", {}) for user in small_shop.users}
    attributes = [attributes_of[name] for name in table.user_ids]
    split = time_split(Dataset.of(table.events, table.owners, table.scales, items, attributes), 0)
    past, item_ids = split.past.dataset, [item["id"] for item in split.past.dataset.items]

    bulk.import_items(store, past.items)
    bulk.import_users(
        store, [{"id": name, "attributes": attributes_of[name]} for name in table.user_ids]
    )
    past_table = EventTable(past.events, past.owners(), table.user_ids, item_ids, table.scales)
    bulk.import_events(store, past_table, lambda _: None)
    train_now(store)
    model = Served(load_generation(store, read_head(store).generation, None), past)

    # The protocol keeps item vectors fixed, so here the worker only counts.
    monkeypatch.setattr(FastLoop, "_note", lambda *_: set())
    lease = Lease(store, store.keys.lease)
    assert lease.take()
    worker, compared = FastLoop(store, lease), 0
    with lease.kept():
        for step in islice(walk(model, split), 200):
            user = table.user_ids[step.user]
            if step.listed is not None:
                assert api.ids("/v1/recommendations", user=user) == [
                    item_ids[r] for r in step.listed
                ]
                compared += 1
            ((at, row, count, kind, scale, level),) = step.event.tolist()
            event = {"user": user, "item": item_ids[row], "type": KIND_NAMES[kind], "at": at}
            if kind == Kind.RATING:
                event |= {
                    "rating": table.scales[scale].rating_of(level),
                    "scale": str(table.scales[scale]),
                }
            api.post("/v1/events", event | {"count": count})
            time.sleep(0.002)
            worker.step()
            api.catch_up()
    assert compared > 30
