"""Finding the users whose twin vectors are nearest to a given one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import NO_ROWS, Floats, Mask, Rows
from styletwins.model.index import VectorIndex
from styletwins.recommender.selection import select

DISCOVERABLE, HAS_HANDLE = 1, 2
DIGEST_BYTES = 16
_PREFIX = "twins."
_NEEDS = np.arange((DISCOVERABLE | HAS_HANDLE) + 1, dtype=np.uint8)[:, None]

Bytes = NDArray[np.uint8]


def index_twins(vectors: Floats) -> dict[str, NDArray[Any]]:
    """Return the arrays that spare a TwinIndex a full scan; none when a scan is quick."""
    # Serving imports this module too, and must not pay for scikit-learn.
    from styletwins.model.index_building import build_index

    return build_index(vectors, vectors, _PREFIX)


class _Users(NamedTuple):
    vectors: Floats
    digests: Bytes
    allowed: Mask  # [need_flags, row]

    def best(self, vector: Floats, k: int, need_flags: int) -> tuple[Rows, Floats]:
        return select(self.vectors @ vector, self.allowed[need_flags], NO_ROWS, k)

    def names(self, rows: Rows) -> list[bytes]:
        return self.digests.take(rows, axis=0).view(f"V{DIGEST_BYTES}").ravel().tolist()


class TwinIndex:
    """The users of a training, and those changed since. One thread updates while others read."""

    def __init__(
        self, vectors: Floats, digests: Bytes, flags: Bytes, arrays: Mapping[str, NDArray[Any]]
    ) -> None:
        vectors, digests = np.asarray(vectors), np.ascontiguousarray(digests)
        self._trained = _Users(vectors, digests, _allowed(vectors, flags))
        keys = _short_keys(digests)
        self._rows_by_key = keys.argsort().astype(np.int32)
        self._sorted_keys = keys[self._rows_by_key]
        index = VectorIndex.stored(arrays, _PREFIX)
        self._search = index and (index, index.boosts(np.zeros(len(vectors), np.float32)))
        self._recent = self._room = _blank_users(0, vectors.shape[1])
        self._recent_rows: dict[bytes, int] = {}

    def update(self, digests: Sequence[bytes], vectors: Floats, flags: Bytes) -> None:
        """Add or replace users. Flags of 0 remove one."""
        names = np.frombuffer(b"".join(digests), np.uint8).reshape(-1, DIGEST_BYTES)
        allowed = _allowed(np.asarray(vectors).reshape(-1, self._room.vectors.shape[1]), flags)
        self._reserve(len(self._recent_rows) + len(digests))
        self._retire(names)
        room = self._room
        for place, digest in enumerate(digests):
            if flags[place] or digest in self._recent_rows:
                row = self._recent_rows.setdefault(digest, len(self._recent_rows))
                room.vectors[row], room.digests[row] = vectors[place], names[place]
                room.allowed[:, row] = allowed[:, place]
        size = len(self._recent_rows)
        self._recent = _Users(room.vectors[:size], room.digests[:size], room.allowed[:, :size])

    def nearest(self, vector: Floats, k: int, need_flags: int) -> tuple[list[bytes], Floats]:
        """Return the `k` users of highest dot product among those with all of `need_flags`.

        Ties go to the earlier row, and to users unchanged since the training.
        """
        # Read before the trained users, so that one who moves meanwhile is not listed twice.
        recent = self._recent
        if not np.count_nonzero(vector):
            return [], np.empty(0, np.float32)
        rows, similarities = self._nearest_trained(vector, k, need_flags)
        names = self._trained.names(rows)
        if not len(recent.vectors):
            return names, similarities
        rows, recent_similarities = recent.best(vector, k, need_flags)
        names += recent.names(rows)
        places, similarities = _best_of(np.concatenate([similarities, recent_similarities]), k)
        return [names[place] for place in places.tolist()], similarities

    def _nearest_trained(self, vector: Floats, k: int, need_flags: int) -> tuple[Rows, Floats]:
        if not self._search:
            return self._trained.best(vector, k, need_flags)
        index, boosts = self._search
        vectors, _, allowed = self._trained
        query = np.ascontiguousarray(vector, np.float32)
        rows, similarities = index.candidates(vectors, query, allowed[need_flags], k, boosts)
        places, similarities = _best_of(similarities, k)
        return rows[places], similarities

    def _retire(self, names: Bytes) -> None:
        """Take these users' trained vectors out of every answer."""
        keys = _short_keys(names)
        firsts = self._sorted_keys.searchsorted(keys)
        stops = self._sorted_keys.searchsorted(keys, "right")
        for name, first, stop in zip(names, firsts, stops, strict=True):
            for row in self._rows_by_key[first:stop]:
                if self._trained.digests[row].tobytes() == name.tobytes():
                    self._trained.allowed[:, row] = False

    def _reserve(self, size: int) -> None:
        old = self._room
        used = len(old.vectors)
        if size > used:
            new = _blank_users(2 * size, old.vectors.shape[1])
            new.vectors[:used], new.digests[:used], new.allowed[:, :used] = old
            self._room = new


def _blank_users(size: int, width: int) -> _Users:
    vectors = np.zeros((size, width), np.float32)
    digests = np.zeros((size, DIGEST_BYTES), np.uint8)
    return _Users(vectors, digests, np.zeros((len(_NEEDS), size), np.bool_))


def _allowed(vectors: Floats, flags: Bytes) -> Mask:
    flags = np.asarray(flags, np.uint8)
    return (flags & _NEEDS == _NEEDS) & (flags != 0) & vectors.any(axis=1)


def _short_keys(digests: Bytes) -> NDArray[np.uint64]:
    halves = digests.view(np.uint64)
    return halves[:, 0] ^ halves[:, 1]


def _best_of(similarities: Floats, k: int) -> tuple[Rows, Floats]:
    return select(similarities, np.ones(len(similarities), np.bool_), NO_ROWS, k)
