"""A cache of arrays that threads share without a lock."""

from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")

_ENTRY_BYTES = 2048  # allowance for a key and the objects around a value


class BoundedCache(Generic[Value]):
    """Starts afresh when full, which needs no bookkeeping on a hit."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._bytes = 0
        self._entries: dict[Hashable, Value] = {}

    def get(self, key: Hashable) -> Value | None:
        return self._entries.get(key)

    def put(self, key: Hashable, value: Value, n_bytes: int) -> None:
        if self._bytes > self._max_bytes:
            self._entries, self._bytes = {}, 0
        self._bytes += n_bytes + _ENTRY_BYTES
        self._entries[key] = value
