"""Changes to the store and to the keys, under an API that keeps running."""

import socket
from itertools import pairwise, permutations

import pytest

from styletwins.domain.errors import UnavailableError
from styletwins.engine.training import train_and_publish
from styletwins.runtime import listener, restore
from styletwins.runtime.backup import back_up
from styletwins.store.head import read_head, set_field
from styletwins.store.lease import Lease
from styletwins.store.models import Fence, SupersededError
from tests.support.in_process import Api

WRITES = [
    ("POST", "/v1/events", {"user": "bob", "item": "hat", "rating": 5}),
    ("PUT", "/v1/items", {"id": "hat"}),
    ("PUT", "/v1/users", {"id": "bob"}),
    ("POST", "/v1/users/merge", {"from": "bob", "into": "ann"}),
    ("DELETE", "/v1/users?user=ann", None),
    ("DELETE", "/v1/events?user=ann&item=coat", None),
]


def test_a_half_restored_store_takes_no_requests(api, tmp_path, monkeypatch):
    api.rate("ann", ["coat"], 5)
    back_up(api.store, tmp_path / "backup")
    api.rate("ann", ["later"], 5)

    def interrupted(store, commands):
        store.run([next(iter(commands))])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(restore, "_run_all", interrupted)
        restore.restore(api.store, tmp_path / "backup", replace=True)
    for request in [*WRITES, ("GET", "/readyz"), ("GET", "/v1/popular")]:
        status, message = api.refusal(*request)
        assert status == 503 and "--replace" in message, request
    with pytest.raises(UnavailableError):
        back_up(api.store, tmp_path / "backup")

    restore.restore(api.store, tmp_path / "backup", replace=True)
    api.rate("ann", ["hat"], 5)
    assert {event["item"] for event in api.events_of("ann")} == {"coat", "hat"}


def test_a_store_that_a_newer_release_takes_over_is_left_alone(api):
    api.rate("ann", ["coat"], 5)
    set_field(api.store, "format", "999")
    set_field(api.store, "catalogue", "rewritten")
    for request in WRITES:
        status, message = api.refusal(*request)
        assert status == 503 and "format version 999" in message, request


def test_a_trainer_whose_worker_has_lost_the_lease_publishes_nothing(api):
    api.rate("ann", ["coat"], 5)
    store = api.store
    ticket, lost = Lease(store, store.keys.ticket), Lease(store, store.keys.lease)
    assert ticket.take()
    with ticket.kept(), pytest.raises(SupersededError):
        train_and_publish(store, Fence(ticket.token, lost.token))
    assert not read_head(store).generation


def test_instances_one_step_apart_in_a_rotation_accept_each_others_tokens(store):
    steps = [Api(store, keys) for keys in (["old"], ["old", "new"], ["new", "old"], ["new"])]
    for pair, key in zip(pairwise(steps), ["old", "new", "new"], strict=True):
        for issuer, other in permutations(pair):
            token = issuer.showing(key).post("/v1/tokens", {"user": "ann"})["token"]
            other.showing(token).get("/v1/recommendations")
    assert steps[-1].showing("old").refusal("GET", "/v1/popular")[0] == 401


def test_a_client_that_stalls_does_not_keep_its_thread(monkeypatch):
    monkeypatch.setattr(listener, "_STALL_SECONDS", 1)
    with listener.bind("127.0.0.1", 0) as server:
        server.listen()
        with (
            socket.create_connection(server.getsockname()),
            server.accept()[0] as accepted,
            pytest.raises(BlockingIOError),
        ):
            accepted.recv(1)
