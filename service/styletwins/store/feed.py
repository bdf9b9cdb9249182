"""What has changed among the users: totals, and the feed that the worker follows."""

from collections.abc import Sequence
from typing import NamedTuple

from styletwins.store.script import NOW, Script
from styletwins.store.store import Store

_PER_SHARD = 200

_TOTALS = Script(
    "reads",
    """
local totals = redis.call('HMGET', KEYS[2], 'events', 'writes', 'imports')
return {redis.call('ZCARD', KEYS[1]), totals[1] or 0, totals[2] or 0, totals[3] or 0}
""",
)
_END = Script(
    "reads",
    NOW
    + """
local newest = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
return {now, newest and newest[1] or '0-0'}
""",
)
# KEYS: users, touches. ARGV: the two parts of a cursor, and a limit. The current millisecond may
# see more writes, so it is left for the next call; users who share a time are taken together.
_CHANGES = Script(
    "reads",
    NOW
    + """
local limit = redis.call('ZRANGE', KEYS[1], ARGV[1], '(' .. now, 'BYSCORE', 'LIMIT', ARGV[3], 1)[1]
local stop = limit and string.format('%.0f', redis.call('ZSCORE', KEYS[1], limit) + 1) or now
local users = redis.call('ZRANGE', KEYS[1], ARGV[1], '(' .. stop, 'BYSCORE')
return {stop, users, redis.call('XRANGE', KEYS[2], '(' .. ARGV[2], '+', 'COUNT', ARGV[3])}
""",
)
_BACKLOG = Script(
    "reads",
    NOW
    + """
local oldest = redis.call('ZRANGE', KEYS[1], ARGV[1], '+inf', 'BYSCORE', 'LIMIT', 0, 1)[1]
if not oldest then return {0, 0} end
return {redis.call('ZCOUNT', KEYS[1], ARGV[1], '+inf'), now - redis.call('ZSCORE', KEYS[1], oldest)}
""",
)
# From Redis 7.2 on, WAIT returns at once unless its connection has written something.
_REWRITE = Script("frees", "return redis.call('HINCRBY', KEYS[1], 'writes', 0)")
_TRIM = Script("frees", "return redis.call('XTRIM', KEYS[1], 'MINID', ARGV[1])")


class Totals(NamedTuple):
    users: int
    events: int
    writes: int  # changes to users through the API, ever
    imports: int  # changes to users from files, ever


class Cursor(NamedTuple):
    users_from: int  # users changed at this time or later are still to come
    touches_after: str  # id of the last stream entry taken


class Changes(NamedTuple):
    cursors: list[Cursor]
    digests: list[bytes]
    touches: bytes  # packed events, oldest first


def read_totals(store: Store) -> Totals:
    replies = store.run([_TOTALS([shard.users, shard.totals]) for shard in store.keys.shards])
    return Totals(*(sum(map(int, column)) for column in zip(*replies, strict=True)))


def await_shard_replicas(store: Store, shard: int) -> None:
    """Return once a cluster's replicas hold all that has been written to this shard."""
    key = store.keys.shards[shard].totals
    store.run([_REWRITE([key])], store.replicas_of(key))


def end_cursors(store: Store) -> list[Cursor]:
    replies = store.run([_END([shard.touches]) for shard in store.keys.shards])
    return [Cursor(int(now), newest.decode()) for now, newest in replies]


def read_changes(store: Store, cursors: Sequence[Cursor]) -> Changes:
    pairs = list(zip(store.keys.shards, cursors, strict=True))
    replies = store.run(
        [_CHANGES([s.users, s.touches], *cursor, _PER_SHARD) for s, cursor in pairs]
    )
    moved, digests, touches = [], [], []
    for cursor, (stop, users, entries) in zip(cursors, replies, strict=True):
        last = entries[-1][0].decode() if entries else cursor.touches_after
        moved.append(Cursor(int(stop) if users else cursor.users_from, last))
        digests += users
        touches += [([*map(int, entry_id.split(b"-"))], fields[1]) for entry_id, fields in entries]
    return Changes(moved, digests, b"".join(packed for _, packed in sorted(touches)))


def read_backlog(store: Store, cursors: Sequence[Cursor]) -> tuple[int, float]:
    """How many changed users await the worker, and for how many seconds the first has."""
    pairs = zip(store.keys.shards, cursors, strict=True)
    replies = store.run([_BACKLOG([shard.users], cursor.users_from) for shard, cursor in pairs])
    return sum(count for count, _ in replies), max(lag for _, lag in replies) / 1000


def trim_touches(store: Store, cursors: Sequence[Cursor]) -> None:
    pairs = zip(store.keys.shards, cursors, strict=True)
    store.run([_TRIM([shard.touches], cursor.touches_after) for shard, cursor in pairs])
