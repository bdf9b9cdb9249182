import pytest


@pytest.fixture
def shop(api):
    """Five coats, of which `e` is the most popular and `a` the least."""
    titles = ["Coat", "Wool coat", "Rain coats", "Café coat", "Long coat"]
    api.put(
        "/v1/items",
        {"items": [{"id": i, "title": t} for i, t in zip("abcde", titles, strict=True)]},
    )
    for user in range(5):
        api.rate(user, "abcde"[user:], 5, at=1000)
    return api


def reranked(api, items, **options):
    return "".join(e["item"] for e in api.post("/v1/rerank", {"items": items, **options})["items"])


def test_an_exact_title_leads_and_the_rest_go_by_popularity(shop):
    assert shop.ids("/v1/search", q="COAT") == [*"aedcb"]
    assert shop.ids("/v1/search", q="cafe") == ["d"]
    assert shop.ids("/v1/search", q="umbrella") == []
    assert shop.ids("/v1/search", q="coat", exclude="e", n=2, offset=1) == [*"dc"]


def test_a_generic_query_moves_toward_the_users_taste(trained, small_shop):
    query = small_shop.items[0]["categories"][0]
    plain = trained.get("/v1/search", q=query, n=1000, details=True)["items"]
    style = next(e["tags"][0] for e in reversed(plain) if e["tags"][0] != plain[0]["tags"][0])
    liked = {item["id"] for item in small_shop.items if item["tags"][0] == style}
    found = [entry["item"] for entry in plain]
    trained.rate("ann", sorted(liked - set(found))[:8], 5)
    personal = trained.ids("/v1/search", q=query, n=1000, user="ann")

    def places(items):
        return sum(place for place, item in enumerate(items) if item in liked)

    assert places(personal) < places(found)
    assert trained.ids("/v1/search", q=query, n=1000, user="ann", strength=0) == found


def test_strength_runs_from_the_engines_order_to_ours(shop):
    assert reranked(shop, [*"bacde"], strength=0) == "bacde"
    assert reranked(shop, [*"bacde"], strength=1) == "edcba"
    scored = [{"item": item, "score": score} for item, score in zip("abc", (1, 3, 2), strict=True)]
    assert reranked(shop, scored, strength=0) == "bca"


def test_every_id_comes_back_once_with_unknown_in_place_and_unavailable_last(shop):
    shop.patch(
        "/v1/items", {"items": [{"id": "e", "available": False}, {"id": "b", "aliases": ["B"]}]}
    )
    assert reranked(shop, [*"eXaaBYcd"], strength=1) == "dXcBYae"
    assert reranked(shop, []) == ""


def test_an_exact_match_stays_first_by_its_score_or_by_the_query(shop):
    scores = (30, 5.3, 5.2, 5.1, 5)
    scored = [{"item": item, "score": score} for item, score in zip("abcde", scores, strict=True)]
    assert reranked(shop, scored) == "aedcb"
    assert reranked(shop, [*"bacde"], q="coat") == "aedcb"
