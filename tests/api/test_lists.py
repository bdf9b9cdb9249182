from collections import Counter

import pytest

from styletwins.engine.training import train_now
from tests.support.in_process import Api


def items_of_style(shop, style):
    return [item["id"] for item in shop.items if item["tags"][0] == style]


@pytest.fixture
def styles(small_shop):
    """The items of the two commonest styles."""
    common = Counter(item["tags"][0] for item in small_shop.items).most_common(2)
    return [items_of_style(small_shop, style) for style, _ in common]


@pytest.fixture
def shopper(trained, styles):
    trained.rate("ann", styles[0][:5], 5)
    trained.rate("ann", styles[1][:5], 1)
    return trained


def every_list(item):
    return [
        ("/v1/recommendations", {"user": "ann", "include_seen": True}),
        ("/v1/recommendations", {"user": "ann", "include_seen": True, "diversity": 0.6}),
        ("/v1/recommendations", {"user": "stranger"}),
        ("/v1/popular", {"by": "all_time"}),
        ("/v1/onboarding", {"user": "ann", "include_seen": True}),
        ("/v1/twins/picks", {"user": "ann", "include_seen": True}),
        ("/v1/tastes/mix", {"taste": [0, 1]}),
        ("/v1/similar", {"item": item, "user": "ann"}),
        ("/v1/similar", {"item": item, "by": "content"}),
        ("/v1/similar", {"item": item, "by": "together"}),
    ]


@pytest.mark.parametrize("loved", [0, 1])
def test_the_next_request_on_another_process_leans_to_what_was_liked(trained, styles, loved):
    other, good, bad = Api(trained.store), styles[loved], styles[1 - loved]
    trained.rate("ann", good[:5], 5)
    trained.rate("ann", bad[:5], 1)
    assert other.get("/v1/recommendations", user="ann")["source"] == "personal"
    top = set(other.ids("/v1/recommendations", user="ann", n=20))
    assert not top & {*good[:5], *bad[:5]}
    assert len(top & set(good)) > 2 * len(top & set(bad)) + 2
    mixed = [item for pair in zip(bad[5:15], good[5:15], strict=True) for item in pair]
    reranked = other.post("/v1/rerank", {"user": "ann", "items": mixed})["items"]
    assert sum(entry["item"] in good for entry in reranked[:10]) >= 7
    twins = other.get("/v1/twins", user="ann")["twins"]
    events = [e for twin in twins for e in other.events_of(twin["user"]) if e.get("rating", 0) >= 4]
    assert sum(e["item"] in good for e in events) > 2 * sum(e["item"] in bad for e in events)


def test_pages_are_disjoint_and_reach_one_item_of_every_group(shopper, small_shop):
    offered = {
        i["id"]: i.get("group", i["id"]) for i in small_shop.items if i.get("available", True)
    }
    lone = next(item for item, group in offered.items() if item == group)
    for path, query in every_list(lone):
        pages = [shopper.ids(path, n=70, offset=offset, **query) for offset in range(0, 350, 70)]
        whole = shopper.get(path, n=1000, **query)["items"]
        assert [item for page in pages for item in page] == [e["item"] for e in whole], path
        expected = set(offered.values()) - ({lone} if "similar" in path else set())
        assert sorted(offered[entry["item"]] for entry in whole) == sorted(expected), path
        scores = [entry["score"] for entry in whole]
        assert scores == sorted(scores, reverse=True), path


def test_a_rare_filter_gives_exactly_the_eligible_items(shopper, styles):
    rare = [{"id": f"r{n}", "tags": ["x", "y"], "attributes": {"weight": n}} for n in range(5)]
    shopper.put("/v1/items", {"items": [*rare, {"id": "half", "tags": ["x"]}]})
    wanted = {"tag": ["x", "y"], "where": ["weight<=3", "weight!=1"], "exclude": ["r0", "unknown"]}
    for path, query in every_list(styles[0][0]):
        assert sorted(shopper.ids(path, **query, **wanted)) == ["r2", "r3"], path
        assert shopper.post(path, query | wanted) == shopper.get(path, **query, **wanted), path


@pytest.mark.parametrize("deleted", [False, True])
def test_a_hidden_item_leaves_every_route_at_once(shopper, styles, deleted):
    gone = shopper.get("/v1/tastes")["tastes"][0]["exemplars"][0]
    if deleted:
        shopper.delete("/v1/items", item=gone["item"])
    else:
        shopper.patch("/v1/items", {"id": gone["item"], "available": False})
    lists = [("/v1/search", {"q": gone["title"]}), ("/v1/alerts", {"user": "ann"})]
    for path, query in every_list(styles[1][-1]) + lists:
        assert gone["item"] not in shopper.ids(path, n=1000, **query), path
    exemplars = [e["item"] for t in shopper.get("/v1/tastes")["tastes"] for e in t["exemplars"]]
    assert gone["item"] not in exemplars


def test_a_view_does_not_hide_an_item_but_a_dismissal_does(api):
    events = [{"user": "ann", "item": kind, "type": kind} for kind in ("view", "dismiss", "cart")]
    api.post("/v1/events", {"events": events})
    assert api.ids("/v1/recommendations", user="ann") == ["view"]


def test_diversity_widens_the_list(shopper):
    def kinds(diversity):
        entries = shopper.get("/v1/recommendations", user="ann", details=True, diversity=diversity)
        return len({entry["tags"][0] for entry in entries["items"]})

    assert kinds(0.9) > kinds(0)


def test_reasons_are_the_users_own_liked_items(shopper, styles):
    entries = shopper.get("/v1/recommendations", user="ann", explain=True, n=3)["items"]
    assert all(entry["because"][0]["item"] in styles[0][:5] for entry in entries)


def test_a_visitor_gets_the_list_of_a_stored_user_and_leaves_nothing(trained, styles):
    events = [{"item": item, "rating": 5, "at": 1000} for item in styles[0][:3]]
    before = trained.get("/v1/status")
    reply = trained.post(
        "/v1/recommendations", {"events": [*events, {"item": "?", "type": "view"}]}
    )
    trained.get("/v1/recommendations", user="stranger")
    assert trained.get("/v1/status") == before
    trained.rate("ann", styles[0][:3], 5, at=1000)
    assert reply == trained.get("/v1/recommendations", user="ann")


def test_a_new_item_reaches_its_people_with_no_worker(shopper, small_shop, styles):
    by_id = {item["id"]: item for item in small_shop.items}
    for name, style in (("theirs", styles[1]), ("hers", styles[0])):
        fields = {k: by_id[style[7]][k] for k in ("title", "description", "tags", "categories")}
        shopper.put("/v1/items", {"id": name, "attributes": {"fresh": True}, **fields})
    assert shopper.ids("/v1/recommendations", user="ann", where="fresh=true") == ["hers", "theirs"]


def test_predictions(shopper, styles):
    pairs = [("ann", styles[0][9]), ("ann", styles[1][9]), ("nobody", styles[0][9]), ("ann", "?")]
    body = {"pairs": [{"user": user, "item": item} for user, item in pairs], "scale": "0..10"}
    good, bad, *unknown = predictions = shopper.post("/v1/predictions", body)["predictions"]
    assert [(p["user"], p["item"]) for p in predictions] == pairs
    assert good["known"] and good["expected"] > bad["expected"] and good["like"] > bad["like"]
    assert all(
        not p["known"] and p["rating"] in range(11) and 2 < p["expected"] < 10 for p in unknown
    )


def test_an_unknown_item_is_predicted_as_one_of_which_nothing_is_known(shopper):
    shopper.put("/v1/items", {"id": "blank"})
    pairs = [{"user": "ann", "item": item} for item in ("blank", "?")]
    blank, unknown = shopper.post("/v1/predictions", {"pairs": pairs})["predictions"]
    assert unknown["expected"] == pytest.approx(blank["expected"], abs=1e-3)


def test_twins_are_mutual_and_can_opt_out(shopper):
    first, second = shopper.get("/v1/twins", user="ann", n=2)["twins"]
    for user, other in (("ann", first["user"]), (first["user"], "ann")):
        match = shopper.get("/v1/twins/match", user=user, other=other)["similarity"]
        assert match == pytest.approx(first["similarity"], abs=0.05)
    shopper.put("/v1/users", {"id": first["user"], "discoverable": False})
    twins = shopper.get("/v1/twins", user="ann", n=2)["twins"]
    assert len(twins) == 2 and twins[0] == second
    assert shopper.get("/v1/twins", user="stranger") == {"twins": []}


def test_breakdowns_sum_to_one(shopper, styles):
    shopper.put("/v1/items", {"id": "new", "title": "Linen shirt"})
    for query in ({"user": "ann"}, {"user": "stranger"}, {"item": styles[0][0]}, {"item": "new"}):
        shares = [t["share"] for t in shopper.get("/v1/tastes/breakdown", **query)["tastes"]]
        assert sum(shares) == pytest.approx(1) and shares == sorted(shares, reverse=True)


def test_popular_follows_the_counts_with_no_model_and_no_worker(api):
    for user in range(4):
        api.rate(user, ["rare", "usual", "hit"][min(user, 2) :], 5)
    assert api.ids("/v1/popular", by="all_time") == ["hit", "usual", "rare"]
    assert api.ids("/v1/recommendations", user="stranger") == ["hit", "usual", "rare"]


@pytest.mark.parametrize("is_trained", [False, True])
@pytest.mark.parametrize(("n_users", "n_items"), [(0, 0), (1, 1), (1, 6), (6, 1), (12, 12)])
def test_tiny_stores_of_fives_answer_every_read(api, n_users, n_items, is_trained):
    for user in range(n_users):
        api.rate("ann" if user == 0 else user, range(n_items), 5)
    if is_trained:
        train_now(api.store)
    for path, query in every_list("0"):
        if "mix" not in path and ("similar" not in path or n_items):
            assert len(api.ids(path, n=20, **query)) == n_items - ("similar" in path), path
    assert api.ids("/v1/recommendations", user="ann") == api.ids("/v1/alerts", user="ann") == []
    assert len(api.get("/v1/twins", user="ann", n=20)["twins"]) < max(n_users, 1)
    assert all(len(taste["exemplars"]) <= n_items for taste in api.get("/v1/tastes")["tastes"])
    api.get("/v1/tastes/breakdown", user="ann")
    assert len(api.post("/v1/rerank", {"user": "ann", "items": ["0", "x"]})["items"]) == 2
    (prediction,) = api.post("/v1/predictions", {"pairs": [{"user": "ann", "item": "0"}]})[
        "predictions"
    ]
    assert prediction["rating"] >= (5 if n_users * n_items > 1 else 3)
