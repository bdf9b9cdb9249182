"""Merging a guest into the user they signed in as.

The two may live in different slots, so a merge takes three steps, each safe to repeat: point the
guest at the user, which freezes the guest; copy; then empty the guest. A retry of the request, an
erasure or the worker finishes a merge that was interrupted.
"""

from typing import cast

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.domain.history import settle
from styletwins.domain.records import User, tidy
from styletwins.domain.times import now_ms
from styletwins.engine.retrying import attempts
from styletwins.engine.user_changes import change_user, follow_merges, read_user
from styletwins.store.feed import await_shard_replicas
from styletwins.store.keys import digest_of, shard_of
from styletwins.store.packing import records_of
from styletwins.store.store import Store
from styletwins.store.user_state import Change, UserState
from styletwins.store.users import unfinished_merges, write_users


def merge_users(store: Store, guest_id: str, user_id: str) -> None:
    guest_digest, user_digest = digest_of(guest_id), digest_of(user_id)
    for _ in attempts():
        guest, user = read_user(store, guest_digest), read_user(store, user_digest)
        if guest.merged_at and not _finish(store, guest):
            continue
        user = follow_merges(store, user)
        if follow_merges(store, guest).digest == user.digest:
            # A resent merge is stored already, but may not have reached the replicas yet.
            must_wait = store.wait_replicas and guest.merged_into
            if must_wait and write_users(store, [Change(guest, standing="gone")], deleting=True):
                continue
            return
        if guest.merged_into:
            raise InvalidInputError.of("from", f"{quoted(guest_id)} is merged into another user")
        steps = [Change(guest, standing="leaving")]
        steps[0].set_user(guest.user or {"id": guest_id})
        steps[0].set_merge(user.digest, now_ms())
        if not user.document:
            steps.insert(0, Change(user))
            steps[0].set_user({"id": user_id})
        if any(write_users(store, [step]) for step in steps):
            continue
        if _finish(store, read_user(store, guest_digest)):
            return


def finish_merges(store: Store) -> None:
    for digest in unfinished_merges(store):
        _finish(store, read_user(store, digest))


def _finish(store: Store, guest: UserState) -> bool:
    """Return False if either has changed, or if the user is being merged into the guest."""
    described = guest.user
    if not (described and guest.merged_into and guest.merged_at):
        return True
    if _is_in_a_circle(store, guest):
        undo = Change(guest)
        undo.set_merge(b"", None)
        write_users(store, [undo])
        return False
    started, target = int(guest.merged_at), guest.merged_into
    guest_ids = [described["id"], *described.get("merged_ids", ())]
    erased_at, is_overtaken = -1, False

    def copy(named: UserState) -> Change | None:
        nonlocal erased_at, is_overtaken, target
        state = follow_merges(store, named)
        # Once another has finished this merge, a copy would bring back events deleted since.
        is_overtaken = read_user(store, guest.digest).version != guest.version
        if is_overtaken:
            return None
        user, target = state.user, state.digest
        if not user or state.erased_ms >= started:
            erased_at = max(state.erased_ms, started)
            return None
        merged = {
            "discoverable": described.get("discoverable", True),
            **user,
            "attributes": described.get("attributes", {}) | user.get("attributes", {}),
            "merged_ids": [*user.get("merged_ids", ()), *guest_ids],
        }
        change = Change(state)
        change.set_user(cast(User, tidy(merged)))
        change.set_history(settle(records_of(guest.packed + state.packed)).tobytes())
        return change

    def empty(state: UserState) -> Change | None:
        if not state.merged_into:
            return None
        change = Change(state)
        change.clear()
        change.set_merge(target if erased_at < 0 else b"", None)
        if erased_at >= 0:
            change.set_erased(erased_at)
        return change

    change_user(store, target, copy)
    if is_overtaken or (erased_at < 0 and not _would_outlast_failover(store, target, guest_ids[0])):
        return False
    # The guest goes last, since their record is what lets this be resumed.
    for merged_id in reversed(guest_ids):
        change_user(store, digest_of(merged_id), empty, deleting=True)
    return True


def _would_outlast_failover(store: Store, account: bytes, guest_id: str) -> bool:
    """Losing the copy after the guest is emptied would lose their events, however old."""
    if store.wait_replicas or not store.link.is_cluster:
        return True
    await_shard_replicas(store, shard_of(account))
    user = read_user(store, account).user
    return user is not None and guest_id in user.get("merged_ids", ())


def _is_in_a_circle(store: Store, guest: UserState) -> bool:
    state, visited = guest, set()
    while state.merged_into and state.digest not in visited:
        visited.add(state.digest)
        state = read_user(store, state.merged_into)
    return state.digest == guest.digest
