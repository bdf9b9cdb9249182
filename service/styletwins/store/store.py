"""The connection to one StyleTwins store."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import redis
from redis.exceptions import ClusterDownError, NoScriptError, TryAgainError

from styletwins.domain.errors import StyleTwinsError, UnavailableError
from styletwins.store.cluster_link import ClusterLink
from styletwins.store.keys import Keys
from styletwins.store.link import ServerLink
from styletwins.store.script import Command, Script

FORMAT_VERSION = 1

Link: TypeAlias = ServerLink | ClusterLink

_MARK_FORMAT = Script(
    "frees",
    """
redis.call('HSETNX', KEYS[1], 'format', ARGV[1])
return redis.call('HGET', KEYS[1], 'format')
""",
)

log = logging.getLogger(__name__)


class Store:
    def __init__(
        self,
        link: Link | str,
        prefix: str = "styletwins",
        wait_replicas: int = 0,
        allow_eviction: bool = False,
    ) -> None:
        """`link` is an open link, or the URL to open on first use."""
        if "{" in prefix or "}" in prefix:
            raise StyleTwinsError("the key prefix may not hold braces, which choose cluster slots")
        self.keys = Keys(prefix)
        self.wait_replicas = wait_replicas
        self._allow_eviction = allow_eviction
        self._link = link
        self._checked = False
        self._opening = threading.Lock()

    @classmethod
    def connect(
        cls,
        url: str,
        prefix: str = "styletwins",
        wait_replicas: int = 0,
        allow_eviction: bool = False,
    ) -> "Store":
        return cls(url, prefix, wait_replicas, allow_eviction)

    @property
    def link(self) -> Link:
        """The open link. Nothing is read or written before the store has passed `check`."""
        if not self._checked:
            self.check()
        assert not isinstance(self._link, str)
        return self._link

    def check(self) -> None:
        """Raise if Redis is out of reach, may drop keys, or holds a newer format."""
        try:
            link = _open_link(self._link) if isinstance(self._link, str) else self._link
            with self._opening:
                if isinstance(self._link, str):
                    self._link = link
            if not self._allow_eviction:
                _refuse_eviction(link)
            version = int(_run(link, [_MARK_FORMAT([self.keys.head], FORMAT_VERSION)])[0])
        except redis.RedisError as error:
            raise _unavailable(error) from error
        refuse_newer_format("the store", version)
        self._checked = True

    def run(self, commands: Sequence[Command], replicas: int = 0) -> list[Any]:
        """Send the commands in one round trip to each server that they concern."""
        try:
            return _run(self.link, commands, replicas) if commands else []
        except redis.RedisError as error:
            raise _unavailable(error) from error

    def one(self, command: Command) -> Any:
        return self.run([command])[0]

    def write(self, scripts: Sequence[Command]) -> list[Any]:
        """Run scripts that change users' data, and wait for replicas if so configured."""
        return self.run(scripts, self.wait_replicas)

    def replicas_of(self, key: str) -> int:
        """How many replicas a cluster could promote in place of this key's primary."""
        return self.link.replicas_of(key) if isinstance(self.link, ClusterLink) else 0

    def close(self) -> None:
        if not isinstance(self._link, str):
            self._link.close()


def refuse_newer_format(holder: str, version: int) -> None:
    if version > FORMAT_VERSION:
        raise StyleTwinsError(
            f"{holder} has format version {version}, but this release reads up to "
            f"{FORMAT_VERSION}; upgrade StyleTwins"
        )


def _open_link(url: str) -> Link:
    try:
        server = ServerLink.to(url)
        server.client.connection_pool.make_connection()
    except (TypeError, ValueError) as error:
        raise StyleTwinsError(f"the Redis URL has an unusable option: {error}") from None
    if server.client.get_encoder().decode_responses:
        raise StyleTwinsError("the Redis URL may not set decode_responses: the store is binary")
    with suppress(redis.ResponseError):  # some hosted servers hide this section
        if server.client.info("cluster").get("cluster_enabled"):
            return ClusterLink(url, server)
    return server


def _run(link: Link, commands: Sequence[Command], replicas: int = 0) -> list[Any]:
    replies = link.send_and_wait(commands, replicas) if replicas else link.send(commands)
    for position, reply in enumerate(replies):
        if isinstance(reply, NoScriptError):
            # By its hash first, since an earlier command of this batch may have taught the server.
            command = commands[position] if len(commands) > 1 else Script.in_full(commands[0])
            (replies[position],) = _run(link, [command], replicas)
        elif isinstance(reply, Exception):
            raise reply
    return replies


def _refuse_eviction(link: Link) -> None:
    for primary in link.primaries():
        # INFO, because hosted services often block CONFIG.
        memory = primary.info("memory")
        policy = memory.get("maxmemory_policy", "") if memory.get("maxmemory") else ""
        if policy.startswith("volatile"):
            advice = "a full Redis drops the worker's lease and rate limits; set it to noeviction"
            log.warning("unsafe eviction policy", extra={"policy": policy, "cause": advice})
        if policy.startswith("allkeys"):
            raise StyleTwinsError(
                f"Redis has maxmemory-policy {policy}, which drops ratings when memory is full; "
                "set it to noeviction, or accept that with STYLETWINS_ALLOW_EVICTION=true"
            )


def _unavailable(error: redis.RedisError) -> UnavailableError:
    """Redis's own message may hold its address or a command, so replies carry only the kind."""
    if isinstance(error, redis.OutOfMemoryError):
        return UnavailableError("Redis is full; raise its maxmemory or delete data")
    if isinstance(error, redis.AuthenticationError):
        return UnavailableError("Redis refused the user name or password")
    if isinstance(error, redis.BusyLoadingError):
        return UnavailableError("Redis is loading its data")
    if isinstance(error, TryAgainError):
        return UnavailableError("Redis is moving this data to another node")
    if isinstance(error, redis.ConnectionError | redis.TimeoutError | ClusterDownError):
        return UnavailableError("Redis is out of reach")
    kind = error.status_code or type(error).__name__  # such as MISCONF, NOPERM or READONLY
    return UnavailableError(f"Redis refused a command ({kind})")
