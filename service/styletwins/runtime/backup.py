"""Copying a store to a file, from one server or a cluster.

A backup needs no pause in the writes. Each shard of users is copied at one instant, so its index
and totals fit its users. The catalogue comes after them, so it holds every item that they name.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from redis import RedisError

from styletwins.domain.errors import UnavailableError
from styletwins.runtime.backup_file import Record, write_records
from styletwins.store.head import read_head
from styletwins.store.keys import ShardKeys
from styletwins.store.script import Script
from styletwins.store.store import Store

_Copy = Iterator[tuple[str, bytes, bytes]]  # records whose keys still have the prefix

# Leases and rate limits, the only keys that expire, are left out.
_DUMP_KEYS = """
local dumps = {}
for i, key in ipairs(KEYS) do
  dumps[i] = redis.call('PTTL', key) == -1 and redis.call('DUMP', key)
end
"""
# KEYS: the shard's users and merges, then the rest.
_DUMP_SHARD = Script(
    "reads",
    _DUMP_KEYS
    + "return {dumps, redis.call('ZRANGE', KEYS[1], 0, -1), redis.call('SMEMBERS', KEYS[2])}",
)
# KEYS: the head, then the rest.
_DUMP_HEAD = Script(
    "reads", _DUMP_KEYS + "return {dumps, redis.call('HMGET', KEYS[1], 'generation', 'rows')}"
)
_SCAN_HASH = Script("reads", "return redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', 1000)")


def back_up(store: Store, path: Path) -> None:
    read_head(store)  # refuses a store that is half restored
    start = len(store.keys.prefix) + 1
    records = (Record(key[start:].encode(), field, value) for key, field, value in _copy(store))
    write_records(path, records)


def _copy(store: Store) -> _Copy:
    by_tag = defaultdict(set)
    for key in scan_keys(store):
        by_tag[key[: key.find("}:") + 2]].add(key)
    for shard in store.keys.shards:
        yield from _copy_shard(store, shard, by_tag.pop(shard.base, set()))
    yield from _copy_catalogue_and_model(store)


def _copy_shard(store: Store, shard: ShardKeys, scanned: set[str]) -> _Copy:
    """A script must be told its keys, so it is repeated if users joined since they were listed."""
    others = scanned | {shard.totals, shard.touches}
    while True:
        keys = [shard.users, shard.merges, *(others - {shard.users, shard.merges})]
        dumps, users, merges = store.one(_DUMP_SHARD(keys))
        joined = {store.keys.user(digest) for digest in users + merges} - others
        if not joined:
            return _whole_keys(keys, dumps)
        others |= joined


def _copy_catalogue_and_model(store: Store) -> _Copy:
    keys, generation = store.keys, ""
    while True:
        small = [keys.head, keys.log, keys.block_counts, keys.deltas(generation)]
        dumps, (current, rows) = store.one(_DUMP_HEAD(small))
        if (current or b"").decode() == generation:
            break
        generation = (current or b"").decode()
    yield from _whole_keys(small, dumps)
    for number in range(int(store.one(("HGET", keys.block_counts, generation)) or 0)):
        block = keys.block(generation, number)
        if not (dump := store.one(("DUMP", block))):
            raise UnavailableError("the model was replaced while it was copied; try again")
        yield block, b"", dump
    # In pieces, since a large catalogue exceeds what Redis takes as one value.
    n_rows = int(rows or 0)
    yield from ((keys.names, i, row) for i, row in _fields(store, keys.names) if int(row) < n_rows)
    yield from ((keys.items, row, d) for row, d in _fields(store, keys.items) if int(row) < n_rows)


def _whole_keys(keys: list[str], dumps: list[bytes | None]) -> _Copy:
    return ((key, b"", dump) for key, dump in zip(keys, dumps, strict=True) if dump)


def _fields(store: Store, key: str) -> Iterator[tuple[bytes, bytes]]:
    cursor = b"0"
    while True:
        cursor, flat = store.one(_SCAN_HASH([key], cursor))
        yield from zip(flat[::2], flat[1::2], strict=True)
        if cursor == b"0":
            return


def scan_keys(store: Store) -> Iterator[str]:
    try:
        for primary in store.link.primaries():
            yield from map(bytes.decode, primary.scan_iter(f"{store.keys.prefix}:{{*", count=1000))
    except RedisError as error:
        raise UnavailableError(f"could not list the keys ({type(error).__name__})") from None
