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
        self._entries: dict[Hashable, tuple[Value, int]] = {}

    def get(self, key: Hashable) -> Value | None:
        entry = self._entries.get(key)
        return entry[0] if entry else None

    def put(self, key: Hashable, value: Value, n_bytes: int) -> None:
        if self._bytes > self._max_bytes:
            self._entries, self._bytes = {}, 0
        replaced = self._entries.get(key)
        self._bytes += n_bytes + (-replaced[1] if replaced else _ENTRY_BYTES)
        self._entries[key] = value, n_bytes
