"""The head: one hash that says which catalogue, model and keys are current."""

from typing import NamedTuple

from styletwins.domain.errors import UnavailableError
from styletwins.store.script import Command, Script
from styletwins.store.store import FORMAT_VERSION, Store, refuse_newer_format

# In place of the catalogue's position, so that every request finds its stamp changed.
_RESTORING = "restoring"

_SWAP = """
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then return 0 end
redis.call('HSETNX', KEYS[1], 'format', ARGV[4])
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 1
"""
_SWAP_FIELD = Script("frees", _SWAP)
_SET_FIELD = Script("frees", "return redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])")


class Head(NamedTuple):
    """Each field is text, and empty until it is first set."""

    catalogue: str  # id of the newest entry in the catalogue's log
    required: str  # a generation that requests wait for, rather than use an older one
    keys: str  # the token secret, then the generated API keys, newest first
    rows: str  # number of item rows
    deleted: str  # number of deleted items
    described: str  # random token, changed with every description
    edits: str  # number of descriptions written so far
    scales: str  # the scales by row
    generation: str  # random token of the current model
    delta: str  # id of that model's newest delta
    cursors: str  # JSON: how far the worker has followed each shard
    basis: str  # JSON: the state of the store that the model was trained on
    history: str  # JSON: facts about recent generations
    wanted: str  # random token, changed by each request for a training

    @property
    def stamp(self) -> list[bytes | None]:
        """What `stamp_command` returns while no request needs to catch up."""
        return [field.encode() or None for field in self[:3]]


def read_head(store: Store) -> Head:
    version, *values = store.one(("HMGET", store.keys.head, "format", *Head._fields))
    refuse_newer_format("the store", int(version or 0))
    head = Head(*((value or b"").decode() for value in values))
    if head.catalogue == _RESTORING:
        raise UnavailableError(
            "a backup is being restored; if that was interrupted, repeat it with --replace"
        )
    return head


def close_for_restore(store: Store) -> None:
    """Make the head unreadable until it is replaced."""
    set_field(store, "catalogue", _RESTORING)


def stamp_command(store: Store) -> Command:
    return ("HMGET", store.keys.head, *Head._fields[:3])


def set_field(store: Store, field: str, value: str) -> None:
    store.one(_SET_FIELD([store.keys.head], field, value))


def swap_field(store: Store, field: str, old: str, new: str) -> bool:
    return bool(store.write([_SWAP_FIELD([store.keys.head], field, old, new, FORMAT_VERSION)])[0])
