"""A million items and users, and growth with the number of events."""

from contextlib import closing

import numpy as np
import pandas as pd

from benchmarks.speed import rig
from benchmarks.speed.generated import write_shop
from benchmarks.speed.load import get, rate_of
from benchmarks.speed.rig import in_turns, report
from benchmarks.speed.routes import time_routes
from styletwins.engine.generation import load_generation
from styletwins.engine.shop import Shop
from styletwins.model.interest.layout import ITEM_VECTORS
from styletwins.store.store import Store
from tests.support.processes import wait_for
from tests.support.redis_servers import RedisServer


def growth(folder, sizes):
    for n_events in sizes:
        write_shop(folder, n_events, n_events // 50, n_events // 500)
        with RedisServer(durable=True) as server:
            _load(folder, server, f"{n_events / 1e6:g}M events")


def _load(folder, server, label):
    for name, arguments in [
        ("Import items", ["import", "items", folder / "items.csv"]),
        ("Import events", ["import", "events", folder / "events.csv"]),
        ("Train", ["train"]),
    ]:
        seconds, peak = rig.command(folder, server, *arguments)
        in_redis = server.client.info("memory")["used_memory"] / 1e9
        note = f"peak {peak:.2f} GB; Redis {in_redis:.2f} GB"
        report(f"{name}, {label}", seconds, unit=" s", note=note)


def million(folder, size):
    write_shop(folder, 8 * size, size, size)
    rig.fit_reference(folder, pd.read_csv(folder / "events.csv", nrows=1000))
    users = [str(user) for user in np.random.default_rng(1).integers(size // 2, size=20_000)]
    with RedisServer(durable=True) as server, closing(Store.connect(server.url)) as store:
        _load(folder, server, f"{size:,} items and users, {8 * size:,} events")
        shop = Shop(store)
        arrays = load_generation(store, shop.mirror.refresh().model.generation, None).arrays
        np.save(folder / "items.npy", arrays[ITEM_VECTORS])
        np.save(folder / "twins.npy", arrays["user.twin"])
        recalls = _recalls(shop, arrays["user.twin"], users[:200])
        del shop, arrays
        with (
            rig.our_service(folder, server, "--no-worker") as ours,
            rig.reference_service(folder, server) as peer,
        ):
            _wait_until_idle(ours)
            for name, path in (("items", "/v1/recommendations"), ("twins", "/v1/twins")):
                rates = in_turns(
                    lambda path=path: rate_of(ours.port, [get(path, user=u) for u in users]),
                    lambda name=name: rate_of(peer, [get(f"/scan/{name}", user=u) for u in users]),
                )
                note = f"recall@10 {recalls[name]:.3f}"
                report(f"Ten of {size:,} {name}, against an exact numpy scan", *rates, note=note)
            memory = [process.memory_full_info() for process in ours.processes("api")]
            note = f"each serving process's own: {max(m.uss for m in memory[1:]) / 1e9:.2f} GB"
            report(
                "Memory of all API processes", sum(m.pss for m in memory) / 1e9, None, " GB", note
            )
            time_routes(ours, f"{size:,} items", users[0], size)


def _recalls(shop, twin_vectors, users):
    """The share of each list that scores at least as well as the exact tenth."""
    found = {"items": [], "twins": []}
    for shopper in map(shop.shopper, users):
        if shopper.profile is None:
            continue
        view, recommender = shopper.view, shopper.view.model.recommender
        rows, _ = recommender.top(shopper.profile, view.eligible(), shopper.seen, 10)
        exact = recommender.score(shopper.profile, np.arange(view.n_items))
        exact[shopper.seen] = -np.inf
        found["items"].append(np.mean(exact[rows] >= np.partition(exact, -10)[-10]))
        vector = recommender.twin_vector(shopper.profile)
        tenth = np.partition(twin_vectors @ vector, -10)[-10]
        found["twins"].append(np.mean(view.model.twins.nearest(vector, 10, 1)[1] >= tenth - 1e-6))
    return {name: np.mean(shares) for name, shares in found.items()}


def _wait_until_idle(service):
    """A process builds its search indexes in the background after its first request."""
    rate_of(service.port, [get("/v1/popular")], seconds=1)
    processes = service.processes("api")
    wait_for(lambda: sum(p.cpu_percent(0.5) for p in processes) < 10, "the indexes", 600)
