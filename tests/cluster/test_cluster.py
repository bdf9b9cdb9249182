"""Two instances, each with a worker, on three primaries with a replica each."""

import signal
import time
from contextlib import ExitStack, closing
from itertools import count
from operator import itemgetter

import pytest
from redis.crc import key_slot

from styletwins.engine.user_changes import read_user
from styletwins.runtime.backup import back_up
from styletwins.runtime.restore import restore
from styletwins.store.keys import digest_of
from tests.faults.havoc import await_recovery
from tests.faults.ledger import SHARED_USERS
from tests.faults.traffic import Traffic
from tests.support.in_process import Api, load_shop, new_store
from tests.support.processes import wait_for
from tests.support.redis_servers import RedisCluster
from tests.support.service import START_SECONDS, Service


@pytest.fixture(scope="module")
def cluster():
    with RedisCluster(replicas=True) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def store(cluster, small_shop):
    with closing(new_store(cluster.url)) as store:
        load_shop(store, small_shop)
        yield store


@pytest.fixture(scope="module")
def services(cluster, store, tmp_path_factory):
    """Each knows another node. The workers train the first model unasked."""
    with ExitStack() as stack:
        settings = {"prefix": store.keys.prefix, "wait_replicas": 1}
        services = [
            stack.enter_context(
                Service(tmp_path_factory.mktemp("data"), redis_url=node.url, **settings)
            )
            for node in cluster.nodes[:2]
        ]
        for service in services:
            wait_for(lambda s=service: is_personal(s), "the first model", START_SECONDS)
        yield services
        assert not any("Traceback" in service.log for service in services)


def is_personal(service):
    item = service.client.get("/v1/popular")["items"][0]["item"]
    visitor = {"events": [{"item": item, "rating": 5}]}
    return service.client.post("/v1/recommendations", visitor)["source"] == "personal"


def events_of(client, user):
    return {event["item"] for event in client.get("/v1/events", user=user)["events"]}


def user_key(store, user):
    return store.keys.user(digest_of(user))


def cut_replication(primary, replica):
    replica.client.config_set("masterauth", "wrong")
    primary.client.client_kill_filter(_type="replica")


def test_what_one_instance_takes_the_other_serves_at_once(services, small_shop):
    one, other = (service.client for service in services)
    liked = {item["id"] for item in small_shop.items[:5]}
    events = [{"user": "guest", "item": item, "rating": 5} for item in liked]
    one.post("/v1/events", {"events": events})
    listed = other.get("/v1/recommendations", user="guest")
    assert listed["source"] == "personal" and len(listed["items"]) == 10
    assert liked.isdisjoint(entry["item"] for entry in listed["items"])
    assert len(other.get("/v1/twins", user="guest")["twins"]) == 10

    for number in range(20):
        liked.add(f"new-{number}")
        other.get("/v1/popular")
        one.post("/v1/events", {"user": "guest", "item": f"new-{number}", "rating": 5})
        assert events_of(other, "guest") == liked

    other.post("/v1/users/merge", {"from": "guest", "into": "ann"})
    assert events_of(one, "ann") == liked
    one.delete("/v1/users", user="ann")
    assert events_of(other, "ann") == events_of(other, "guest") == set()


def test_users_spread_evenly(cluster, store, services):
    pattern = f"{store.keys.prefix}:*:u:*"
    counts = [len(node.client.keys(pattern)) for node in cluster.current_primaries()]
    assert len(counts) == 3 and min(counts) > 0.75 * max(counts)


def test_resharding_under_load_loses_nothing(cluster, store, services):
    shared = [user_key(store, user) for user in SHARED_USERS]
    keys = [store.keys.head, *shared, *(shard.users for shard in store.keys.shards[::4])]
    with Traffic(store, services, seed=1) as traffic:
        for key in keys:
            source = cluster.owner_of(key)
            target = next(node for node in cluster.current_primaries() if node is not source)
            cluster.move_slot(key_slot(key.encode()), source, target, pause=0.05)
            traffic.await_writes(3)
    assert traffic.audit() == (set(), set())
    assert not traffic.outcomes["cut"]


def test_a_standby_takes_over_and_the_old_leader_wakes_to_stand_by(services):
    def is_leading(service):
        return service.log.count('"leading"') > service.log.count("lease lost")

    leader, standby = sorted(services, key=is_leading, reverse=True)
    assert is_leading(leader) and not is_leading(standby)
    worker = leader.processes("worker")[0]
    worker.send_signal(signal.SIGSTOP)
    try:
        wait_for(lambda: is_leading(standby), "the standby to lead")
        hit = [{"user": f"buyer-{n}", "item": "hit", "type": "purchase"} for n in range(200)]
        leader.client.post("/v1/events", {"events": hit})
    finally:
        worker.send_signal(signal.SIGCONT)
    wait_for(lambda: not is_leading(leader), "the old leader to stand by")
    wait_for(lambda: leader.client.get("/v1/popular")["items"][0]["item"] == "hit", "the counts")
    assert is_leading(standby)


def test_instances_and_workers_follow_a_restore(store, services, tmp_path):
    one, other = (service.client for service in services)
    back_up(store, tmp_path / "backup")
    counts = itemgetter("users", "items", "events")
    before = counts(one.get("/v1/status"))
    one.post("/v1/events", {"user": "late", "item": "undone", "rating": 5})
    assert events_of(other, "late") == {"undone"}
    restore(store, tmp_path / "backup", replace=True)
    assert counts(other.get("/v1/status")) == before
    one.post("/v1/events", {"user": "late", "item": "kept", "rating": 5})
    assert events_of(other, "late") == {"kept"}
    wait_for(lambda: one.get("/v1/status")["worker"]["pending"] == 0, "a worker to catch up")


def test_writes_that_span_nodes_wait_for_replicas_without_the_setting(cluster):
    """Else a failover could give one item's events to another, or lose a guest's history."""
    with closing(new_store(cluster.url)) as store:
        api, primary = Api(store), cluster.owner_of(store.keys.head)
        replica = cluster.replica_of(primary)
        user = next(n for n in count() if cluster.owner_of(user_key(store, str(n))) is primary)
        spanning = {
            "/v1/events": {"user": "bob", "item": "new", "rating": 5},
            "/v1/users/merge": {"from": "guest", "into": user},
        }
        api.rate("guest", ["coat"], 5)
        cut_replication(primary, replica)
        try:
            api.rate(user, ["coat"], 5)
            for path, body in spanning.items():
                assert api.refusal("POST", path, body)[0] == 503
            assert read_user(store, digest_of("guest")).n_events == 1
        finally:
            replica.client.config_set("masterauth", "")
        wait_for(
            lambda: all(api.request("POST", *each).ok for each in spanning.items()), "replicas"
        )


def test_a_failover_to_a_replica_that_lags_loses_nothing(cluster, store, services):
    """The primary that fails has the catalogue, the model and the lease, and a third of users."""
    primary = cluster.owner_of(store.keys.head)
    replica = cluster.replica_of(primary)
    with Traffic(store, services, seed=2) as traffic:
        cut_replication(primary, replica)
        time.sleep(1)
        primary.kill()
        wait_for(lambda: replica in cluster.current_primaries(), "the replica's promotion")
        primary.start()
        traffic.await_writes(100)
    assert traffic.outcomes["unavailable"]
    assert traffic.audit() == (set(), set())
    await_recovery(services[0])
