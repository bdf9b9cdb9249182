"""Key names. Keys that one script changes together share a hash tag, and so a cluster slot."""

import hashlib
from itertools import count

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

SHARDS = 64
DIGEST_SIZE = 16


def digest_of(user_id: str) -> bytes:
    """A user's name in keys, models and logs of changes, none of which hold the id itself."""
    return hashlib.blake2b(user_id.encode(), digest_size=DIGEST_SIZE).digest()


def shard_of(digest: bytes) -> int:
    return digest[0] % SHARDS


def _spread_tags() -> list[str]:
    """One tag in each equal range of slots, so that shards fall evenly on any cluster."""
    tags: dict[int, str] = {}
    numbers = count()
    while len(tags) < SHARDS:
        tag = str(next(numbers))
        tags.setdefault(key_slot(tag.encode()) * SHARDS // REDIS_CLUSTER_HASH_SLOTS, tag)
    return [tags[shard] for shard in range(SHARDS)]


class ShardKeys:
    def __init__(self, base: str) -> None:
        self.base = base
        self.users = base + "users"  # sorted set: digest -> time of the last change
        self.totals = base + "totals"  # hash of counters
        self.touches = base + "touches"  # stream of first touches, naming no user
        self.merges = base + "merges"  # set of digests whose merge is unfinished


class Keys:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.shards = [ShardKeys(f"{prefix}:{{{tag}}}:") for tag in _spread_tags()]
        self._main = main = f"{prefix}:{{main}}:"
        self.head = main + "head"  # hash: what is current
        self.names = main + "names"  # hash: item id -> row
        self.items = main + "items"  # hash: row -> description
        self.log = main + "log"  # stream of changed item rows
        self.lease = main + "lease"  # held by the leading worker
        self.ticket = main + "ticket"  # held by whoever trains
        self.block_counts = main + "blocks"  # hash: generation -> blocks written

    def user(self, digest: bytes) -> str:
        return f"{self.shards[shard_of(digest)].base}u:{digest.hex()}"

    def allowance(self, digest: bytes) -> str:
        return f"{self.shards[shard_of(digest)].base}allowance:{digest.hex()}"

    def block(self, generation: str, number: int) -> str:
        return f"{self._main}model:{generation}:{number}"

    def deltas(self, generation: str) -> str:
        return f"{self._main}deltas:{generation}"
