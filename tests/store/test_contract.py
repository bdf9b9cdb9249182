"""What the store promises, on fakeredis, on a real server and on a real cluster."""

import time

import numpy as np
import pytest

from styletwins.domain.errors import InvalidInputError, StyleTwinsError
from styletwins.domain.events import EVENT
from styletwins.domain.scales import MAX_SCALES, Scale
from styletwins.store import feed, items, models, users
from styletwins.store.head import read_head, set_field, swap_field
from styletwins.store.keys import digest_of
from styletwins.store.lease import Lease, holders
from styletwins.store.packing import pack
from styletwins.store.store import FORMAT_VERSION
from styletwins.store.user_state import Change, encode_profile

ANN = digest_of("ann")


def history(n):
    return pack(np.array([(1000 + row, row, 1, 0, 0, 4) for row in range(n)], EVENT))


def state_of(store, digest=ANN):
    return users.read_users(store, [digest])[0]


def change_of(state, n_events, touches=b""):
    change = Change(state, touches=touches)
    change.set_user({"id": "ann"})
    change.set_history(history(n_events))
    return change


def ticket_of(store):
    ticket = Lease(store, store.keys.ticket)
    assert ticket.take()
    return models.Fence(ticket.token)


def test_a_history_reads_back_as_it_grows_and_shrinks(any_store):
    for n in (1, 2, 60, 70, 200, 3):
        assert users.write_users(any_store, [change_of(state_of(any_store), n)]) == []
        assert state_of(any_store).packed == history(n)
        assert feed.read_totals(any_store)[:2] == (1, n)


def test_a_change_to_a_user_who_has_changed_is_refused_whole(any_store):
    stale = state_of(any_store)
    users.write_users(any_store, [change_of(stale, 1)])
    other = change_of(state_of(any_store, digest_of("bob")), 5)
    assert users.write_users(any_store, [other, change_of(stale, 2)]) == [1]
    assert state_of(any_store).packed == history(1)
    assert feed.read_totals(any_store)[:2] == (2, 6)


def test_a_profile_serves_only_its_own_history_and_generation(any_store):
    users.write_users(any_store, [change_of(state_of(any_store), 1)])
    first = state_of(any_store)
    saved = (ANN, first.version, encode_profile(b"gen1", np.ones(3, np.float32)))
    users.save_profiles(any_store, [saved])
    assert state_of(any_store).profile_for(b"gen1").tolist() == [1, 1, 1]
    assert state_of(any_store).profile_for(b"gen2") is None
    users.write_users(any_store, [change_of(first, 2)])
    users.save_profiles(any_store, [saved])
    assert state_of(any_store).profile_for(b"gen1") is None


def test_the_feed_gives_each_live_change_once_and_no_import(any_store):
    cursors = feed.end_cursors(any_store)
    users.write_users(any_store, [change_of(state_of(any_store), 2, touches=history(2))])
    imported = change_of(state_of(any_store, digest_of("bob")), 1)
    users.write_users(any_store, [imported], importing=True)
    time.sleep(0.002)
    assert feed.read_backlog(any_store, cursors)[0] == 1
    changes = feed.read_changes(any_store, cursors)
    assert (changes.digests, changes.touches) == ([ANN], history(2))
    assert feed.read_changes(any_store, changes.cursors)[1:] == ([], b"")
    assert feed.read_backlog(any_store, changes.cursors) == (0, 0)


def test_an_id_keeps_its_row(any_store):
    items.add_items(any_store, ["a", "b"])
    first = read_head(any_store)
    items.add_items(any_store, ["b", "c"])
    assert items.describe_items(any_store, {"a": b"new", "d": b"last"}, first.described, 0)
    head = read_head(any_store)
    assert items.changed_rows(any_store, first.catalogue, head.catalogue) == [0, 2, 3]
    ((_, documents),) = items.read_documents(any_store, range(int(head.rows)))
    assert documents == [b"new", b'{"id":"b"}', b'{"id":"c"}', b"last"]
    assert not items.describe_items(any_store, {"a": b"stale"}, first.described, 0)


def test_a_position_that_the_log_lacks_is_a_gap(any_store):
    items.add_items(any_store, ["a"])
    assert items.changed_rows(any_store, "5-0", read_head(any_store).catalogue) is None


def test_scales_past_the_limit_are_all_refused(any_store):
    items.add_scales(any_store, [Scale(n, n + 4) for n in range(MAX_SCALES - 1)])
    with pytest.raises(InvalidInputError, match="at most"):
        items.add_scales(any_store, [Scale(0, 1), Scale(0, 2)])
    items.add_scales(any_store, [Scale(1, 5), Scale(0, 1)])
    assert len(read_head(any_store).scales.split()) == MAX_SCALES


def test_a_field_is_swapped_only_from_its_present_value(any_store):
    assert swap_field(any_store, "keys", "", "one")
    assert not swap_field(any_store, "keys", "", "two")
    assert read_head(any_store).keys == "one"


def test_a_lease_has_one_holder_until_it_is_freed_or_displaced(any_store):
    first, second = (Lease(any_store, any_store.keys.lease, name) for name in ("low:", "high:"))
    assert first.take()
    with first.kept():
        assert not second.take()
        assert holders(any_store) == (True, False)
    assert holders(any_store) == (False, False)
    assert first.take() and second.take(displacing="low:")
    assert not first.take(displacing="low:")


def test_only_the_ticket_holder_writes_a_generation(any_store):
    fence = ticket_of(any_store)
    models.write_generation(any_store, fence, "aa", [b"1", b"2"])
    models.write_generation(any_store, fence, "bb", [b"%d" % n for n in range(20)])
    for stale in (models.Fence("old"), fence._replace(lease="old")):
        with pytest.raises(models.SupersededError):
            models.set_head(any_store, stale, {"generation": "aa"})
    models.drop_generations(any_store, fence, keep=["bb"])
    assert list(models.read_blocks(any_store, "bb")) == [b"%d" % n for n in range(20)]
    with pytest.raises(models.MissingGenerationError):
        list(models.read_blocks(any_store, "aa"))


def test_a_delta_must_follow_the_newest_one(any_store):
    lease = Lease(any_store, any_store.keys.lease)
    lease.take()
    set_field(any_store, "generation", "aa")
    assert models.append_delta(any_store, lease, "aa", "", b"first", "[]")
    assert not models.append_delta(any_store, lease, "aa", "", b"fork", "[]")
    position = read_head(any_store).delta
    assert not models.append_delta(any_store, lease, "bb", position, b"other model", "[]")
    assert models.deltas_after(any_store, "aa", "", position) == [(position, b"first")]


def test_a_newer_format_is_refused(any_store):
    set_field(any_store, "format", str(FORMAT_VERSION + 1))
    with pytest.raises(StyleTwinsError, match="upgrade StyleTwins"):
        any_store.check()
