"""Erasing a user on request, and forgetting those who have long been idle."""

import time

from styletwins.domain.times import now_ms
from styletwins.engine.merging import finish_merges
from styletwins.engine.user_changes import change_user, follow_merges
from styletwins.store.keys import SHARDS, digest_of
from styletwins.store.store import Store
from styletwins.store.user_state import Change, UserState
from styletwins.store.users import idle_digests, read_users, write_users

_IDLE_PER_SHARD = 200


def erase_user(store: Store, user_id: str) -> None:
    """Leave only the time, under the id's digest: it turns away older events and tokens."""
    finish_merges(store)
    digest = digest_of(user_id)

    def mark(state: UserState) -> Change:
        change = _emptied(state)
        change.set_erased(now_ms())
        return change

    def erase(state: UserState) -> Change:
        # The id that was asked for goes last, so that a retry still finds all the others.
        for other in _merged_digests(state):
            if other != digest:
                change_user(store, other, mark, deleting=True)
        if (account := follow_merges(store, state).digest) != state.digest:
            change_user(store, account, erase, deleting=True)
        return mark(state)

    change_user(store, digest, erase, deleting=True)
    # What arrives after the reply must bear a later millisecond than the mark.
    time.sleep(0.002)


def forget_idle_users(store: Store, idle_days: float) -> int:
    """Remove some of the users whose last change is older than this, and say how many."""
    before = max(0, now_ms() - round(idle_days * 86_400_000))
    forgotten = 0
    for shard in range(SHARDS):
        states = read_users(store, idle_digests(store, shard, before, _IDLE_PER_SHARD))
        # One who was active between the two reads is no longer listed.
        still_idle = set(idle_digests(store, shard, before, _IDLE_PER_SHARD)) if states else set()
        states = [s for s in states if s.digest in still_idle and not s.merged_into]
        conflicts = set(write_users(store, [*map(_removed, states)], deleting=True))
        gone = [state for position, state in enumerate(states) if position not in conflicts]
        merged = read_users(store, [other for state in gone for other in _merged_digests(state)])
        write_users(store, [*map(_removed, merged)], deleting=True)
        forgotten += len(gone)
    return forgotten


def _merged_digests(state: UserState) -> list[bytes]:
    user = state.user
    return [digest_of(merged) for merged in user.get("merged_ids", ())] if user else []


def _emptied(state: UserState) -> Change:
    change = Change(state)
    change.clear()
    change.set_merge(b"", None)
    return change


def _removed(state: UserState) -> Change:
    change = _emptied(state)
    change.keeps_key = bool(state.erased_at)
    return change
