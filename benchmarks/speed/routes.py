"""One request at a time to every route, with small and large inputs."""

import time
from statistics import median

from benchmarks.speed import rig
from benchmarks.speed.generated import write_shop
from benchmarks.speed.rig import report
from tests.support.redis_servers import RedisServer


def small(folder, size=1000):
    write_shop(folder, 50 * size, size, size)
    with RedisServer(durable=True) as server:
        for what in ("items", "events"):
            rig.command(folder, server, "import", what, folder / f"{what}.csv")
        commands = [["train"], ["status"], ["key"]]
        commands += [["export", what, folder / "out.csv"] for what in ("events", "recommendations")]
        for arguments in commands:
            name = " ".join(arguments[:2])
            report(
                f"`{name}`, {size:,} items", rig.command(folder, server, *arguments)[0], unit=" s"
            )
        with rig.our_service(folder, server, "--no-worker") as ours:
            time_routes(ours, f"{size:,} items", "1", size)


def time_routes(service, label, user, n_items):
    api = service.client

    def batch(owner_of, start):
        items = (n % n_items for n in range(start, start + 10_000))
        events = [{"user": owner_of(n), "item": n, "rating": 1 + n % 5} for n in items]
        return api.post("/v1/events", {"events": events})

    def listing(path, **query):
        return lambda _: api.get(f"/v1/{path}", **query)

    def change_then_list(n):
        api.patch("/v1/items", {"id": 5, "attributes": {"price": n}})
        api.get("/v1/recommendations", user=user, where="price<=100")

    for start in range(0, 100_000, 10_000):
        batch(lambda _: "heavy", start)
    heavy = f"a user with {min(n_items, 100_000):,} events"
    pairs = [{"user": n % 100, "item": n % n_items} for n in range(10_000)]
    visitor = {"events": [{"item": n, "type": "view"} for n in range(20)]}
    cases = {
        "Top-10": listing("recommendations", user=user),
        "Top-10 with reasons and details": listing(
            "recommendations", user=user, explain=1, details=1
        ),
        "Top-10 with diversity": listing("recommendations", user=user, diversity=0.5),
        "Top-10, a rare filter": listing(
            "recommendations", user=user, category="c3", where="price<9"
        ),
        "A page half way down": listing("recommendations", user=user, offset=n_items // 2),
        f"Top-10 for {heavy}": listing("recommendations", user="heavy"),
        f"One rating by {heavy}": lambda n: api.post(
            "/v1/events", {"user": "heavy", "item": n, "rating": 3}
        ),
        "One rating": lambda n: api.post("/v1/events", {"user": user, "item": n, "rating": 3}),
        "A batch of 10,000 events": lambda n: batch(lambda item: f"b{item % 1000}", n),
        "A visitor's top-10": lambda _: api.post("/v1/recommendations", visitor),
        "One catalogue change, then a filtered list": change_then_list,
        "Rerank of 1,000": lambda _: api.post(
            "/v1/rerank", {"user": user, "items": [*range(1000)]}
        ),
        "Search": lambda n: api.get("/v1/search", user=user, q=f"garment{n}"),
        **{
            f"Similar by {by}": listing("similar", item=7, by=by)
            for by in ("taste", "content", "together")
        },
        **{
            name.capitalize(): listing(name, user=user)
            for name in ("twins", "alerts", "onboarding")
        },
        "Twins' picks": listing("twins/picks", user=user),
        "Popular": listing("popular"),
        "10,000 predictions": lambda _: api.post("/v1/predictions", {"pairs": pairs}),
        "Tastes": listing("tastes"),
        "A user's breakdown": listing("tastes/breakdown", user=user),
        "A mix of tastes": listing("tastes/mix", taste=[0, 1]),
        "A merge": lambda n: api.post("/v1/users/merge", {"from": f"b{n}", "into": f"b{n + 500}"}),
        "An erasure": lambda n: api.delete("/v1/users", user=f"b{n + 100}"),
        "Status": listing("status"),
    }
    for name, request in cases.items():
        report(f"{name}, {label}", median(_milliseconds(request, n) for n in range(5)), unit=" ms")


def _milliseconds(request, n):
    started = time.perf_counter()
    request(n)
    return (time.perf_counter() - started) * 1000
