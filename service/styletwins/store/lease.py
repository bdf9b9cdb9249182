"""A role that one process holds at a time, for as long as it keeps renewing it."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from styletwins.domain.errors import UnavailableError
from styletwins.store.script import Script
from styletwins.store.store import Store

LEASE_SECONDS = 6

# ARGV: token, lifetime, and the start of the tokens that this one may displace.
_TAKE = Script(
    "frees",
    """
local holder = redis.call('GET', KEYS[1])
local yields = holder and ARGV[3] ~= '' and string.sub(holder, 1, #ARGV[3]) == ARGV[3]
if holder and holder ~= ARGV[1] and not yields then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
return 1
""",
)
_RENEW = Script(
    "frees",
    "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('EXPIRE', KEYS[1], ARGV[2]) or 0",
)


class Lease:
    def __init__(self, store: Store, key: str, holder: str = "") -> None:
        self._store = store
        self.key = key
        self.token = holder + secrets.token_hex(8)
        self.lost = threading.Event()

    def take(self, displacing: str = "") -> bool:
        return bool(self._store.one(_TAKE([self.key], self.token, LEASE_SECONDS, displacing)))

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renew the lease in the background, set `lost` if that is refused, and then free it."""
        done = threading.Event()
        renewer = threading.Thread(target=self._renew_until, args=(done,), daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()
            with suppress(UnavailableError):
                self._renew(0)

    def _renew(self, seconds: int) -> bool:
        return bool(self._store.one(_RENEW([self.key], self.token, seconds)))

    def _renew_until(self, done: threading.Event) -> None:
        while not done.wait(LEASE_SECONDS / 6):
            with suppress(UnavailableError):
                if not self._renew(LEASE_SECONDS):
                    self.lost.set()
                    return


def holders(store: Store) -> tuple[bool, bool]:
    """Whether a worker leads, and whether anyone trains."""
    lease, ticket = store.run([("GET", store.keys.lease), ("GET", store.keys.ticket)])
    return lease is not None, ticket is not None
