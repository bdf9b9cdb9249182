"""One way to send a batch of commands, to a single server or to a cluster.

Replies keep their wire shapes. On a cluster that holds only for commands that redis-py does not
reshape, so anything beyond HMGET, MGET, ZRANGE and the like runs inside a script.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import hiredis
import redis
from redis.backoff import ConstantBackoff, NoBackoff
from redis.connection import ConnectionInterface
from redis.retry import Retry

from styletwins.domain.errors import UnavailableError
from styletwins.store.script import Command, Script

_REPLICA_WAIT_MS = 2000
_OPTIONS: dict[str, Any] = {
    "protocol": 2,
    "socket_timeout": 5,
    "socket_connect_timeout": 2,
    "max_connections": 1000,
}


class ServerLink:
    """Writes straight to a connection: a pipeline object costs more than the read it carries."""

    is_cluster = False

    def __init__(self, client: redis.Redis) -> None:
        self._client = client
        self._idle: list[ConnectionInterface] = []
        self._pid = os.getpid()

    def send(self, commands: Sequence[Command]) -> list[Any]:
        """Return a reply or a ResponseError for each command."""
        if self._pid != os.getpid():
            self._idle, self._pid = [], os.getpid()
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._client.connection_pool.make_connection()
        packed = [b"".join(map(hiredis.pack_command, commands))]  # type: ignore[arg-type]
        try:
            try:
                return _exchange(connection, packed, len(commands))
            except redis.ConnectionError:
                # The server may have closed the connection while it lay idle.
                return _exchange(connection, packed, len(commands))
        finally:
            self._idle.append(connection)

    def send_and_wait(self, command: Command, replicas: int) -> list[Any]:
        return self.send([command, ("WAIT", replicas, _REPLICA_WAIT_MS)])

    def primaries(self) -> list[redis.Redis]:
        return [self._client]

    def close(self) -> None:
        for connection in self._idle:
            connection.disconnect()
        self._client.close()


class ClusterLink:
    is_cluster = True

    def __init__(self, client: redis.RedisCluster) -> None:
        self._client = client

    def send(self, commands: Sequence[Command]) -> list[Any]:
        if len(commands) == 1:
            try:
                return [self._client.execute_command(*commands[0])]
            except redis.ResponseError as error:
                return [error]
        pipeline = self._client.pipeline()
        for command in commands:
            pipeline.execute_command(*command)
        return pipeline.execute(raise_on_error=False)

    def send_and_wait(self, command: Command, replicas: int) -> list[Any]:
        """Run a script, then WAIT, which covers only the writes of its own connection."""
        node = self._client.get_node_from_key(command[3])
        pipeline = self._client.get_redis_connection(node).pipeline(transaction=False)
        pipeline.execute_command(*command).execute_command("WAIT", replicas, _REPLICA_WAIT_MS)
        return pipeline.execute(raise_on_error=False)

    def primaries(self) -> list[redis.Redis]:
        return [self._client.get_redis_connection(node) for node in self._client.get_primaries()]

    def close(self) -> None:
        self._client.close()


Link = ServerLink | ClusterLink


def open_link(url: str) -> Link:
    client = redis.Redis.from_url(url, retry=Retry(NoBackoff(), 0), **_OPTIONS)
    with suppress(redis.ResponseError):  # some hosted servers hide this section
        if client.info("cluster").get("cluster_enabled"):
            client.close()
            retry = Retry(ConstantBackoff(0.05), 1)
            cluster = redis.RedisCluster.from_url(
                url, retry=retry, require_full_coverage=False, **_OPTIONS
            )
            return ClusterLink(cluster)
    return ServerLink(client)


def run(link: Link, commands: Sequence[Command]) -> list[Any]:
    replies = link.send(commands)
    for position, reply in enumerate(replies):
        if isinstance(reply, redis.exceptions.NoScriptError):
            # By its hash first: an earlier command of this batch may have taught the server.
            reply = link.send([commands[position]])[0]
            if isinstance(reply, redis.exceptions.NoScriptError):
                reply = link.send([Script.in_full(commands[position])])[0]
            replies[position] = reply
        if isinstance(reply, Exception):
            raise reply
    return replies


def run_replicated(link: Link, command: Command, replicas: int) -> Any:
    reply, reached = link.send_and_wait(command, replicas)
    if isinstance(reply, redis.exceptions.NoScriptError):
        reply, reached = link.send_and_wait(Script.in_full(command), replicas)
    for outcome in (reply, reached):
        if isinstance(outcome, Exception):
            raise outcome
    if reached < replicas:
        raise UnavailableError(f"the write reached {reached} of {replicas} replicas; resend it")
    return reply


def _exchange(connection: ConnectionInterface, packed: list[bytes], count: int) -> list[Any]:
    connection.send_packed_command(packed, check_health=False)
    replies = []
    for _ in range(count):
        try:
            replies.append(connection.read_response())
        except redis.ResponseError as error:
            replies.append(error)
    return replies
