"""The base of indexes that are built on first use and then follow the documents."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

import orjson

from styletwins.domain.records import Item

BLOCK_ROWS = 8192
_ROWS_PER_TURN = 128


class Follower(ABC):
    """The writer only notes what changed; whoever next needs the index brings it up to date."""

    def __init__(self, documents: list[bytes]) -> None:
        self._documents = documents
        self._lock = threading.Lock()
        self._n_seen = 0
        self._changed: set[int] = set()

    def note(self, rows: Iterable[int]) -> None:
        """Call after the documents of `rows` were replaced. Never waits."""
        self._changed.update([row for row in rows if row < self._n_seen])

    def catch_up(self) -> None:
        with self._lock:
            if not self._changed and self._n_seen == len(self._documents):
                return
            # Rows are claimed before they are read, so a change made meanwhile is noted again.
            changed = sorted({self._changed.pop() for _ in range(len(self._changed))})
            added = range(self._n_seen, len(self._documents))
            self._n_seen = added.stop
            for _, rows in groupby(chain(changed, added), lambda row: row // BLOCK_ROWS):
                self._index(list(rows))
            self._settle(len(changed) + len(added))

    @abstractmethod
    def _index(self, rows: list[int]) -> None:
        """Index rows of one block, given in rising order, in place of what they held."""

    @abstractmethod
    def _settle(self, n_indexed: int) -> None:
        """Finish a catch-up that indexed this many rows."""


def read_items(documents: Iterable[bytes]) -> Iterator[Item]:
    """Parse documents, offering the interpreter to request threads every millisecond or so."""
    for count, document in enumerate(documents, 1):
        if count % _ROWS_PER_TURN == 0:
            time.sleep(0)
        yield orjson.loads(document)
