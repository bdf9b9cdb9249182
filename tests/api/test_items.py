from tests.support.in_process import Api

COAT = {
    "id": "coat",
    "title": "Wool coat",
    "tags": ["warm"],
    "attributes": {"price": 59, "sizes": ["S", "M"]},
    "aliases": ["SKU-1"],
}


def test_put_replaces_and_patch_merges(any_store):
    api = Api(any_store)
    api.put("/v1/items", COAT)
    api.patch(
        "/v1/items", {"id": "SKU-1", "title": None, "attributes": {"price": None, "wool": 0.8}}
    )
    item = api.get("/v1/items", item="SKU-1")
    assert (item["id"], item["tags"], "title" in item) == ("coat", ["warm"], False)
    assert item["attributes"] == {"sizes": ["S", "M"], "wool": 0.8}
    api.put("/v1/items", {"items": [{"id": "coat", "available": False}]})
    item = api.get("/v1/items", item="coat")
    assert (item["attributes"], item["available"]) == ({}, False)
    assert api.refusal("GET", "/v1/items", item="SKU-1")[0] == 404


def test_a_deleted_item_comes_back_by_put_only(api):
    api.rate("ann", ["coat"], 5)
    api.delete("/v1/items", item="coat")
    api.rate("bob", ["coat"], 5)
    assert api.refusal("GET", "/v1/items", item="coat")[0] == 404
    assert api.refusal("PATCH", "/v1/items", {"id": "coat", "available": True})[0] == 404
    assert (api.ids("/v1/popular"), api.get("/v1/status")["items"]) == ([], 0)
    api.put("/v1/items", COAT)
    assert (api.ids("/v1/popular"), api.get("/v1/status")["items"]) == (["coat"], 1)
    assert len(api.events_of("ann")) == 1


def test_events_under_a_sku_join_the_item_that_later_claims_it(api):
    api.rate("ann", ["SKU-1"], 2, at=100)
    api.put("/v1/items", {"items": [COAT, {"id": "hat"}]})
    assert api.ids("/v1/recommendations", user="ann") == ["hat"]
    assert sorted(api.ids("/v1/popular")) == ["coat", "hat"]
    api.rate("ann", ["SKU-1"], 5, at=200)
    assert [(e["item"], e["rating"]) for e in api.events_of("ann")] == [("coat", 5)]
    assert api.get("/v1/users", user="ann")["events"] == 1
    api.delete("/v1/events", user="ann", item="coat")
    assert api.events_of("ann") == []


def test_a_taken_alias_refuses_the_whole_batch(api):
    api.put("/v1/items", COAT)
    for taken in ("SKU-1", "coat"):
        batch = {"items": [{"id": "hat"}, {"id": "cape", "aliases": [taken]}]}
        status, message = api.refusal("PUT", "/v1/items", batch)
        assert status == 422 and "'coat'" in message
    assert api.get("/v1/status")["items"] == 1


def test_an_alias_can_move_within_a_batch(api):
    api.put("/v1/items", COAT)
    api.put("/v1/items", {"items": [{"id": "cape", "aliases": ["SKU-1"]}, {"id": "coat"}]})
    assert api.get("/v1/items", item="SKU-1")["id"] == "cape"


def test_another_process_sees_a_change_at_its_next_read(api):
    other = Api(api.store)
    for available in (True, False, True):
        api.put("/v1/items", COAT | {"available": available})
        assert other.ids("/v1/search", q="coats") == ["coat"] * available
