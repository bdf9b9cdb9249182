"""Describing users, and reading what is stored about one."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, cast

from styletwins.domain.errors import NotFoundError, quoted
from styletwins.domain.events import KIND_NAMES
from styletwins.domain.records import User, tidy
from styletwins.engine.user_changes import (
    change_users,
    follow_merges,
    read_user,
    unless_unchanged,
)
from styletwins.store.keys import SHARDS, digest_of
from styletwins.store.packing import unpack
from styletwins.store.store import Store
from styletwins.store.user_state import Change, UserState
from styletwins.store.users import read_users, shard_digests


def put_users(
    store: Store, users: Sequence[Mapping[str, Any]], importing: bool = False
) -> list[int]:
    """Replace descriptions. A file does not bring back the erased: their positions are returned."""
    last = list({user["id"]: position for position, user in enumerate(users)}.values())
    erased = set()

    def edit(place: int, named: UserState) -> Change | None:
        given, state = users[last[place]], follow_merges(store, named)
        if importing and state.erased_at and not state.document:
            erased.add(last[place])
            return None
        stored = state.user or {"id": given["id"]}
        user = tidy({**given, "id": stored["id"], "merged_ids": stored.get("merged_ids")})
        change = Change(state)
        change.set_user(cast(User, user))
        return unless_unchanged(store, change)

    states = read_users(store, [digest_of(users[position]["id"]) for position in last])
    change_users(store, states, edit, importing)
    return sorted(erased)


def get_user(store: Store, user_id: str) -> dict[str, Any]:
    state = follow_merges(store, read_user(store, digest_of(user_id)))
    if not state.user:
        raise NotFoundError(f"there is no user {quoted(user_id)}")
    kinds = Counter(unpack(state.packed)["kind"].tolist())
    return {
        "attributes": {},
        "discoverable": True,
        **state.user,
        "events": state.n_events,
        "counts": {name: kinds[kind] for kind, name in enumerate(KIND_NAMES)},
    }


def sample_users(store: Store, n: int) -> list[dict[str, Any]]:
    """Some recently active users, for trying the service out."""
    digests: list[bytes] = []
    for shard in random.sample(range(SHARDS), SHARDS):
        digests += shard_digests(store, shard, limit=n)
        if len(digests) >= n:
            break
    return [
        {"id": user["id"], "handle": user.get("handle"), "events": state.n_events}
        for state in read_users(store, digests[:n])
        if (user := state.user)
    ]
