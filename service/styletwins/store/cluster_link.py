"""Sending a batch of commands to the primaries of a Redis Cluster.

redis-py's cluster client cannot follow a write with WAIT on the same connection, and while a node
is down it retries each command of a batch in turn, which takes minutes.
"""

import random
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import redis
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import AskError, ClusterDownError, MovedError, TryAgainError

from styletwins.store.link import ServerLink
from styletwins.store.script import Command

Address: TypeAlias = tuple[str, int]

# A script whose keys are split between two nodes must wait until its slot has moved.
_PATIENCE_SECONDS = 2
_PAUSE_SECONDS = 0.02


class ClusterLink:
    is_cluster = True

    def __init__(self, url: str, seed: ServerLink) -> None:
        self._url = url
        options = seed.client.get_connection_kwargs()
        self._seed: Address = options.get("host", "localhost"), options.get("port", 6379)
        self._servers = {self._seed: seed}
        self._nodes: list[Address] = []
        self._replica_counts: dict[Address, int] = {}
        self._owners = [self._seed] * REDIS_CLUSTER_HASH_SLOTS
        self._learn_slots()

    def send(self, commands: Sequence[Command]) -> list[Any]:
        """Return a reply or an error for each command."""
        return self.send_and_wait(commands, 0)

    def send_and_wait(self, commands: Sequence[Command], replicas: int) -> list[Any]:
        replies: list[Any] = [None] * len(commands)
        # By position, the node to which an ASK has sent the command.
        pending: dict[int, Address | None] = dict.fromkeys(range(len(commands)))
        deadline = None
        while True:
            batches = defaultdict(list)
            for position, asked in pending.items():
                batches[asked or self._owner(commands[position]), bool(asked)].append(position)
            pending = {}
            for (address, asking), positions in batches.items():
                batch = [commands[position] for position in positions]
                outcomes = self._send_to(address, batch, asking, replicas)
                for position, reply in zip(positions, outcomes, strict=True):
                    replies[position] = reply
                    if isinstance(reply, redis.RedisError):
                        pending |= self._redirection(position, reply, address)
            if not pending or (deadline and time.monotonic() > deadline):
                return replies
            time.sleep(_PAUSE_SECONDS if deadline else 0)
            deadline = deadline or time.monotonic() + _PATIENCE_SECONDS

    def primaries(self) -> list[redis.Redis]:
        self._learn_slots()
        return [self._server(address).client for address in dict.fromkeys(self._owners)]

    def replicas_of(self, key: str) -> int:
        self._learn_slots()
        return self._replica_counts.get(self._owners[key_slot(key.encode())], 0)

    def close(self) -> None:
        for server in list(self._servers.values()):
            server.close()

    def _send_to(
        self, address: Address, batch: list[Command], asking: bool, replicas: int
    ) -> list[Any]:
        server = self._server(address)
        sent = [part for command in batch for part in (("ASKING",), command)] if asking else batch
        try:
            replies = server.send_and_wait(sent, replicas) if replicas else server.send(sent)
            for reply in replies:
                if isinstance(reply, ClusterDownError):
                    raise reply
        except (redis.ConnectionError, redis.TimeoutError, ClusterDownError):
            self._learn_slots(failed=address)
            if asking or self._owner(batch[0]) == address:
                raise
            return [TryAgainError()] * len(batch)
        return replies[1::2] if asking else replies

    def _redirection(
        self, position: int, error: redis.RedisError, sender: Address
    ) -> dict[int, Address | None]:
        """Where to send the command next; empty if its error is final."""
        if not isinstance(error, AskError):  # which MovedError extends
            return {position: None} if isinstance(error, TryAgainError) else {}
        address = error.host or sender[0], error.port
        if not isinstance(error, MovedError):
            return {position: address}
        self._owners[error.slot_id] = address
        return {position: None}

    def _learn_slots(self, failed: Address | None = None) -> None:
        """Ask any node but the one that failed. The URL's name may lead to a wholly new set."""
        nodes = list({*self._nodes, *self._owners} - {failed, self._seed})
        for address in [*random.sample(nodes, len(nodes)), *({self._seed} - {failed})]:
            with suppress(redis.ConnectionError, redis.TimeoutError):
                (ranges,) = self._server(address).send([("CLUSTER", "SLOTS")])
                if isinstance(ranges, list) and ranges:
                    return self._take_slots(ranges, address)
        return None

    def _take_slots(self, ranges: list[Any], sender: Address) -> None:
        nodes = []
        for first, last, *holders in ranges:
            # A node that has no name for itself means the one by which it was reached.
            addresses = [((host or b"").decode() or sender[0], port) for host, port, *_ in holders]
            self._owners[first : last + 1] = [addresses[0]] * (last + 1 - first)
            self._replica_counts[addresses[0]] = len(addresses) - 1
            nodes += addresses
        self._nodes = nodes

    def _owner(self, command: Command) -> Address:
        key = command[3 if command[0] in ("EVALSHA", "EVAL") else 1]
        return self._owners[key_slot(key if isinstance(key, bytes) else str(key).encode())]

    def _server(self, address: Address) -> ServerLink:
        if address not in self._servers:
            self._servers[address] = ServerLink.to(self._url, host=address[0], port=address[1])
        return self._servers[address]
