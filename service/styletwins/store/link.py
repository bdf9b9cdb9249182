"""Sending a batch of commands to one Redis server. Replies keep their wire shapes."""

import os
import time
from collections.abc import Sequence
from typing import Any

import hiredis
import redis
from redis.backoff import NoBackoff
from redis.connection import ConnectionInterface, parse_url
from redis.retry import Retry

from styletwins.domain.errors import UnavailableError
from styletwins.store.script import Command

_REPLY_SECONDS = 5
_REPLICA_WAIT_MS = 2000
_OPTIONS: dict[str, Any] = {
    "protocol": 2,
    "socket_timeout": _REPLY_SECONDS,
    "socket_connect_timeout": 2,
    "retry": Retry(NoBackoff(), 0),
}


class ServerLink:
    """Writes straight to a connection: a pipeline object costs more than the read it carries."""

    is_cluster = False

    def __init__(self, client: redis.Redis) -> None:
        self.client = client
        self._idle: list[ConnectionInterface] = []
        self._pid = os.getpid()
        self._next_try = 0.0  # nonzero while the server is silent

    @classmethod
    def to(cls, url: str, **address: Any) -> "ServerLink":
        """`address` names another server that takes the URL's credentials and options."""
        pool = redis.ConnectionPool(**(_OPTIONS | parse_url(url) | address))
        return cls(redis.Redis.from_pool(pool))

    def send(self, commands: Sequence[Command]) -> list[Any]:
        """Return a reply or an error for each command."""
        if self._next_try:
            # One thread at a time waits on a silent server, so that requests do not pile up.
            if time.monotonic() < self._next_try:
                raise redis.TimeoutError
            self._next_try = time.monotonic() + _REPLY_SECONDS
        next_try = 0.0
        try:
            return self._send(commands)
        except redis.TimeoutError:
            next_try = time.monotonic()
            raise
        finally:
            self._next_try = next_try

    def send_and_wait(self, commands: Sequence[Command], replicas: int) -> list[Any]:
        """WAIT covers only what its own connection has written."""
        *replies, reached = self.send([*commands, ("WAIT", replicas, _REPLICA_WAIT_MS)])
        if not isinstance(reached, Exception):
            if reached >= replicas:
                return replies
            message = f"the write reached {reached} of {replicas} replicas; resend it"
            reached = UnavailableError(message)
        return [reply if isinstance(reply, Exception) else reached for reply in replies]

    def primaries(self) -> list[redis.Redis]:
        return [self.client]

    def close(self) -> None:
        for connection in self._idle:
            connection.disconnect()
        self.client.close()

    def _send(self, commands: Sequence[Command]) -> list[Any]:
        if self._pid != os.getpid():
            self._idle, self._pid = [], os.getpid()
        try:
            connection = self._idle.pop()
        except IndexError:
            pool = self.client.connection_pool
            connection = pool.connection_class(**pool.connection_kwargs)
        packed = [b"".join(map(hiredis.pack_command, commands))]  # type: ignore[arg-type]
        try:
            replies = _exchange(connection, packed, len(commands))
        except redis.ConnectionError:
            # The server may have closed the connection while it lay idle.
            replies = _exchange(connection, packed, len(commands))
        # Only now: a connection that was interrupted may still hold replies.
        self._idle.append(connection)
        return replies


def _exchange(connection: ConnectionInterface, packed: list[bytes], count: int) -> list[Any]:
    connection.send_packed_command(packed, check_health=False)
    replies, is_demoted = [], False
    for _ in range(count):
        try:
            replies.append(connection.read_response())
        except redis.ResponseError as error:
            replies.append(error)
            is_demoted |= isinstance(error, redis.ReadOnlyError)
    if is_demoted:
        # After a failover, the same address leads to the new primary, but only a new connection.
        connection.disconnect()
    return replies
