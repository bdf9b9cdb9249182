"""Generations of the model: written whole, made current by one pointer, then amended by deltas."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from styletwins.domain.errors import StyleTwinsError, UnavailableError
from styletwins.store.lease import Lease
from styletwins.store.log import entries_after
from styletwins.store.script import Argument, Script
from styletwins.store.store import Store

_BLOCKS_PER_READ = 8

# KEYS: head, ticket, lease. ARGV: the tokens that the two must hold; an empty one is not checked.
_FENCE = """
for i = 1, 2 do
  if ARGV[i] ~= '' and redis.call('GET', KEYS[i + 1]) ~= ARGV[i] then return 0 end
end
"""
# KEYS: block counts, the block. ARGV: generation, blocks so far, the bytes.
_WRITE_BLOCK = Script(
    "writes",
    _FENCE
    + """
redis.call('HSET', KEYS[4], ARGV[3], ARGV[4])
redis.call('SET', KEYS[5], ARGV[5])
return 1
""",
)
# ARGV: fields of the head and their values.
_SET_HEAD = Script("frees", _FENCE + "redis.call('HSET', KEYS[1], unpack(ARGV, 3)) return 1")
# KEYS: block counts, then the generation's keys. ARGV: the generation.
_DROP = Script(
    "frees",
    _FENCE
    + """
for i = 5, #KEYS do redis.call('UNLINK', KEYS[i]) end
redis.call('HDEL', KEYS[4], ARGV[3])
return 1
""",
)
# KEYS: the deltas. ARGV: generation, the delta that this one follows, the delta, the cursors.
_APPEND_DELTA = Script(
    "writes",
    _FENCE
    + """
local head = redis.call('HMGET', KEYS[1], 'generation', 'delta')
if head[1] ~= ARGV[3] or (head[2] or '') ~= ARGV[4] then return 0 end
local id = redis.call('XADD', KEYS[4], '*', 'd', ARGV[5])
redis.call('HSET', KEYS[1], 'delta', id, 'cursors', ARGV[6])
return 1
""",
)
_BLOCK_COUNTS = Script("reads", "return redis.call('HGETALL', KEYS[1])")


class SupersededError(StyleTwinsError):
    code = "superseded"


class MissingGenerationError(UnavailableError):
    """The store has no such generation, or none that this release can read."""


class Fence(NamedTuple):
    """The tokens that a writer must still hold. One who trains by command needs no lease."""

    ticket: str
    lease: str = ""


def write_generation(store: Store, fence: Fence, generation: str, blocks: Iterable[bytes]) -> None:
    for number, block in enumerate(blocks):
        keys = [store.keys.block_counts, store.keys.block(generation, number)]
        _insist(_fenced(store, _WRITE_BLOCK, fence, keys, generation, number + 1, block))


def set_head(store: Store, fence: Fence, fields: Mapping[str, str]) -> None:
    pairs = (part for pair in fields.items() for part in pair)
    _insist(_fenced(store, _SET_HEAD, fence, [], *pairs))


def drop_generations(store: Store, fence: Fence, keep: Iterable[str]) -> None:
    """Remove every other generation, including those that a crash left half written."""
    reply = store.one(_BLOCK_COUNTS([store.keys.block_counts]))
    counts = dict(zip(map(bytes.decode, reply[::2]), map(int, reply[1::2]), strict=True))
    for generation in counts.keys() - set(keep):
        blocks = [store.keys.block(generation, number) for number in range(counts[generation])]
        keys = [store.keys.block_counts, store.keys.deltas(generation), *blocks]
        _insist(_fenced(store, _DROP, fence, keys, generation))


def read_blocks(store: Store, generation: str) -> Iterator[bytes]:
    count = store.one(("HGET", store.keys.block_counts, generation))
    for start in range(0, int(count or 1), _BLOCKS_PER_READ):
        numbers = range(start, min(start + _BLOCKS_PER_READ, int(count or 1)))
        for block in store.run([("GET", store.keys.block(generation, n)) for n in numbers]):
            if block is None:
                raise MissingGenerationError("the model is gone from Redis")
            yield block


def append_delta(
    store: Store, lease: Lease, generation: str, after: str, delta: bytes, cursors: str
) -> bool:
    """Commit a delta with the cursors that it reaches, unless the model or leader has changed."""
    keys = [store.keys.deltas(generation)]
    fence = Fence("", lease.token)
    return _fenced(store, _APPEND_DELTA, fence, keys, generation, after, delta, cursors)


def deltas_after(
    store: Store, generation: str, position: str, until: str
) -> list[tuple[str, bytes]] | None:
    return entries_after(store, store.keys.deltas(generation), position, until)


def _fenced(
    store: Store, script: Script, fence: Fence, keys: list[str], *arguments: Argument
) -> bool:
    fence_keys = [store.keys.head, store.keys.ticket, store.keys.lease]
    return bool(store.one(script(fence_keys + keys, *fence, *arguments)))


def _insist(accepted: bool) -> None:
    if not accepted:
        raise SupersededError("this training lost its turn to another, and published nothing")
