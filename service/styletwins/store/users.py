"""Reading and changing users."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from styletwins.store.keys import SHARDS, shard_of
from styletwins.store.script import NOW, Argument, Command, Script
from styletwins.store.store import Store
from styletwins.store.user_state import FIELDS, Change, UserState

# Redis serves nobody else while a script runs, so each takes a bounded share.
_USERS_PER_SCRIPT = 200
_SCRIPTS_PER_TRIP = 8
_USERS_PER_READ = 1000
_TOUCH_ENTRIES = 20_000

# KEYS: the shard's users, totals, touches and merges, then one key a user.
# ARGV: 1 for an import, the stream's cap, then for each user: digest, expected version, new
# version (none removes the key), standing, events added, touches, a count of fields, the fields.
# An import's time is stored negated, which keeps its users out of the worker's feed.
# Returns the positions of the users whose version was another.
_CHANGE = (
    NOW
    + """
local importing = ARGV[1] == '1'
if importing then now = '-' .. now end
local conflicts, touches, added, written, at = {}, {}, 0, 0, 3
for k = 5, #KEYS do
  local digest, standing, last = ARGV[at], ARGV[at + 3], at + 6 + 2 * ARGV[at + 6]
  if (redis.call('HGET', KEYS[k], 'v') or '') ~= ARGV[at + 1] then
    conflicts[#conflicts + 1] = k - 5
  else
    local kept, dropped = {'v', ARGV[at + 2]}, {}
    for f = at + 7, last, 2 do
      if ARGV[f + 1] == '' then
        dropped[#dropped + 1] = ARGV[f]
      else
        kept[#kept + 1] = ARGV[f]
        kept[#kept + 1] = ARGV[f + 1]
      end
    end
    if ARGV[at + 2] == '' then
      redis.call('DEL', KEYS[k])
    else
      if #dropped > 0 and ARGV[at + 1] ~= '' then redis.call('HDEL', KEYS[k], unpack(dropped)) end
      redis.call('HSET', KEYS[k], unpack(kept))
    end
    if standing == 'user' then
      redis.call('ZADD', KEYS[1], now, digest)
    elseif standing == 'gone' then
      redis.call('ZREM', KEYS[1], digest)
    end
    redis.call(standing == 'leaving' and 'SADD' or 'SREM', KEYS[4], digest)
    touches[#touches + 1] = ARGV[at + 5]
    added, written = added + ARGV[at + 4], written + 1
  end
  at = last + 1
end
if added ~= 0 then redis.call('HINCRBY', KEYS[2], 'events', added) end
if written > 0 then
  redis.call('HINCRBY', KEYS[2], importing and 'imports' or 'writes', written)
end
touches = table.concat(touches)
if touches ~= '' then redis.call('XADD', KEYS[3], 'MAXLEN', '~', ARGV[2], '*', 't', touches) end
return conflicts
"""
)
_CHANGE_SCRIPTS = {False: Script("writes", _CHANGE), True: Script("frees", _CHANGE)}
# ARGV: the version that the profile was solved for, and the profile.
_SAVE_PROFILE = Script(
    "writes",
    "if redis.call('HGET', KEYS[1], 'v') == ARGV[1] then "
    "redis.call('HSET', KEYS[1], 'p', ARGV[2]) end",
)
# ARGV: how many to spend, and the window in seconds. Returns the amount spent in this window.
_SPEND = Script(
    "writes",
    """
local spent = redis.call('INCRBY', KEYS[1], ARGV[1])
if spent == tonumber(ARGV[1]) then redis.call('EXPIRE', KEYS[1], ARGV[2]) end
return spent
""",
)
_MEMBERS = Script("reads", "return redis.call('SMEMBERS', KEYS[1])")


def read_command(store: Store, digest: bytes) -> Command:
    return ("HMGET", store.keys.user(digest), *FIELDS)


def read_users(store: Store, digests: Sequence[bytes]) -> list[UserState]:
    states: list[UserState] = []
    for some in _chunks(digests, _USERS_PER_READ):
        replies = store.run([read_command(store, digest) for digest in some])
        states += [UserState(digest, *reply) for digest, reply in zip(some, replies, strict=True)]
    return states


def read_documents(store: Store, digests: Sequence[bytes]) -> list[bytes | None]:
    return store.run([("HGET", store.keys.user(digest), "d") for digest in digests])


def write_users(
    store: Store, changes: Sequence[Change], importing: bool = False, deleting: bool = False
) -> list[int]:
    """Apply each change whose user is as it was read; return the positions of the others."""
    by_shard = defaultdict(list)
    for position, change in enumerate(changes):
        by_shard[shard_of(change.state.digest)].append(position)
    groups = [some for shard in by_shard.values() for some in _chunks(shard, _USERS_PER_SCRIPT)]
    script = _CHANGE_SCRIPTS[deleting]
    conflicts = []
    for some in _chunks(groups, _SCRIPTS_PER_TRIP):
        calls = [
            _change_call(store, script, [changes[position] for position in group], importing)
            for group in some
        ]
        for group, places in zip(some, store.write(calls), strict=True):
            conflicts += [group[place] for place in places]
    return sorted(conflicts)


def save_profiles(store: Store, profiles: Sequence[tuple[bytes, bytes, bytes]]) -> None:
    """Store each (digest, version, encoded profile) whose user is still at that version."""
    store.run([_SAVE_PROFILE([store.keys.user(digest)], *rest) for digest, *rest in profiles])


def shard_digests(store: Store, shard: int, limit: int = 0) -> list[bytes]:
    """The shard's users, or the `limit` last active, in a stable order."""
    return sorted(store.one(("ZRANGE", store.keys.shards[shard].users, -limit, -1)))


def scan_users(store: Store, limit_per_shard: int = 0) -> Iterator[list[UserState]]:
    for shard in range(SHARDS):
        for some in _chunks(shard_digests(store, shard, limit_per_shard), _USERS_PER_READ):
            yield [state for state in read_users(store, some) if state.document]


def idle_digests(store: Store, shard: int, before_ms: int, limit: int) -> list[bytes]:
    key = store.keys.shards[shard].users
    return store.one(("ZRANGE", key, -before_ms, before_ms, "BYSCORE", "LIMIT", 0, limit))


def unfinished_merges(store: Store) -> list[bytes]:
    replies = store.run([_MEMBERS([shard.merges]) for shard in store.keys.shards])
    return [digest for digests in replies for digest in digests]


def spend_allowance(store: Store, digest: bytes, amount: int, window_seconds: int) -> int:
    return store.one(_SPEND([store.keys.allowance(digest)], amount, window_seconds))


def _change_call(
    store: Store, script: Script, changes: Sequence[Change], importing: bool
) -> Command:
    shard = store.keys.shards[shard_of(changes[0].state.digest)]
    keys = [shard.users, shard.totals, shard.touches, shard.merges]
    arguments: list[Argument] = [int(importing), _TOUCH_ENTRIES]
    version = os.urandom(8)
    for change in changes:
        state = change.state
        keys.append(store.keys.user(state.digest))
        arguments += (state.digest, state.version or b"", version if change.keeps_key else b"")
        arguments += (change.standing, change.added_events, change.touches, len(change.fields))
        for pair in change.fields.items():
            arguments += pair
    return script(keys, *arguments)


def _chunks(values: Sequence[Any], size: int) -> Iterator[Sequence[Any]]:
    return (values[start : start + size] for start in range(0, len(values), size))
