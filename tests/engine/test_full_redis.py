import pytest

from styletwins.domain.errors import StyleTwinsError
from styletwins.engine.training import train_now
from tests.support.in_process import Api, new_store
from tests.support.redis_servers import RedisServer


@pytest.fixture
def server():
    with RedisServer() as server:
        yield server


def test_a_full_redis_refuses_writes_whole_but_serves_reads_and_deletes(server):
    api = Api(new_store(server.url))
    for user in ("ann", "bob"):
        api.rate(user, ["a", "b", user], 5)
    train_now(api.store)
    server.client.config_set("maxmemory", 1)
    status, message = api.refusal("POST", "/v1/events", {"user": "ann", "item": "a", "rating": 1})
    assert (status, "full" in message) == (503, True)
    assert api.refusal("PUT", "/v1/items", {"id": "c"})[0] == 503
    assert Api(api.store).ids("/v1/recommendations", user="ann") == ["bob"]
    api.delete("/v1/users", user="bob")
    api.delete("/v1/events", user="ann", item="b")
    api.delete("/v1/items", item="b")
    assert api.get("/v1/status")["events"] == 2
    server.client.config_set("maxmemory", 0)
    api.rate("ann", ["c"], 1)
    assert [event["rating"] for event in api.events_of("ann")] == [1, 5, 5]


def test_a_policy_that_would_drop_ratings_is_refused(server):
    server.client.config_set("maxmemory-policy", "allkeys-lru")
    new_store(server.url).check()
    server.client.config_set("maxmemory", "1gb")
    with pytest.raises(StyleTwinsError, match="noeviction"):
        new_store(server.url).check()
    new_store(server.url, allow_eviction=True).check()
