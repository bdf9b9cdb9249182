"""Inverted lists, cut into blocks of rows so that a change rewrites one block only."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.catalogue.follower import BLOCK_ROWS


class Block(NamedTuple):
    """The entries of keys[i] are places[starts[i]:starts[i + 1]], and the same of values."""

    keys: NDArray[np.int64]
    starts: NDArray[np.int32]
    places: NDArray[np.uint16]  # rows, counted from the block's first
    values: NDArray[Any]
    n_rows: int

    def span(self, key: int) -> slice:
        at = self.keys.searchsorted(key)
        if at == len(self.keys) or self.keys[at] != key:
            return slice(0, 0)
        return slice(self.starts[at], self.starts[at + 1])

    def lengths(self) -> NDArray[np.int32]:
        return np.diff(self.starts)


def with_rows(
    blocks: tuple[Block, ...],
    rows: list[int],
    counts: list[int],
    keys: NDArray[np.int64],
    values: NDArray[Any],
) -> tuple[Block, ...]:
    """Return `blocks` with new entries for some rows of one block: counts[i] for rows[i]."""
    number = rows[0] // BLOCK_ROWS
    replaced = (np.array(rows) % BLOCK_ROWS).astype(np.uint16)
    places = np.repeat(replaced, counts)
    n_rows = int(replaced[-1]) + 1
    if number < len(blocks):
        old = blocks[number]
        stays = np.ones(BLOCK_ROWS, np.bool_)
        stays[replaced] = False
        kept = stays.take(old.places)
        keys = np.concatenate([np.repeat(old.keys, old.lengths())[kept], keys])
        places = np.concatenate([old.places[kept], places])
        values = np.concatenate([old.values[kept], values])
        n_rows = max(n_rows, old.n_rows)
    order = keys.argsort(kind="stable")  # linear in the part that is sorted already
    keys = keys[order]
    is_edge = np.ones(len(keys) + 1, np.bool_)
    is_edge[1:-1] = keys[1:] != keys[:-1]
    starts = np.flatnonzero(is_edge).astype(np.int32)
    block = Block(keys[starts[:-1]], starts, places[order], values[order], n_rows)
    return (*blocks[:number], block, *blocks[number + 1 :])
