"""Which items have a category, a tag or an attribute's value."""

import operator
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.catalogue.follower import BLOCK_ROWS, Follower, read_items
from styletwins.catalogue.postings import Block, with_rows
from styletwins.domain.filters import Condition, Filter, as_number
from styletwins.domain.records import Item, Scalar

_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.eq,  # negated once all of an item's values are compared
}
_CATEGORY, _TAG, _TEXT, _NUMBER = range(4)


class Passing(NamedTuple):
    mask: NDArray[np.bool_]
    versions: tuple[int, ...]  # of the blocks that it was read from


class Facets(Follower):
    """Keys are Python's salted 64-bit hashes, which never leave the process and its forks."""

    def __init__(self, documents: list[bytes]) -> None:
        super().__init__(documents)
        self._blocks: tuple[Block, ...] = ()
        self._versions: dict[int, int] = {}
        self._published: tuple[tuple[Block, ...], tuple[int, ...]] = ((), ())

    def passing(self, wanted: Filter, earlier: Passing | None) -> Passing:
        """Mark the rows that pass, taking unchanged blocks from the same filter's last answer."""
        self.catch_up()
        blocks, versions = self._published
        if earlier and earlier.versions == versions:
            return earlier
        mask = np.empty(sum(block.n_rows for block in blocks), np.bool_)
        for number, block in enumerate(blocks):
            rows = slice(number * BLOCK_ROWS, (number + 1) * BLOCK_ROWS)
            if earlier and earlier.versions[number : number + 1] == (versions[number],):
                mask[rows] = earlier.mask[rows]
            else:
                mask[rows] = _passing(block, wanted)
        return Passing(mask, versions)

    def numbers(self, attribute: str) -> NDArray[np.float64]:
        """Return each row's value of an attribute (one of them, for a list), or NaN."""
        self.catch_up()
        blocks, _ = self._published
        column = np.full(sum(block.n_rows for block in blocks), np.nan)
        key = _key(_NUMBER, attribute)
        for number, block in enumerate(blocks):
            span = block.span(key)
            column[number * BLOCK_ROWS :][block.places[span]] = block.values[span]
        return column

    def _index(self, rows: list[int]) -> None:
        keys: list[int] = []
        values: list[float] = []
        counts = []
        for item in read_items(self._documents[row] for row in rows):
            before = len(keys)
            for key, value in _entries(item):
                keys.append(key)
                values.append(value)
            counts.append(len(keys) - before)
        self._blocks = with_rows(
            self._blocks, rows, counts, np.array(keys, np.int64), np.array(values, np.float64)
        )
        number = rows[0] // BLOCK_ROWS
        self._versions[number] = self._versions.get(number, 0) + 1

    def _settle(self, n_indexed: int) -> None:
        self._published = self._blocks, tuple(self._versions.values())


def number_in(value: Scalar) -> float | None:
    """Return the number that an attribute's value is or spells. Booleans count as text."""
    if isinstance(value, str):
        return as_number(value.strip())
    return None if isinstance(value, bool) else value


def _key(kind: int, name: str, text: str = "") -> int:
    return hash((kind, name.strip().casefold(), text.strip().casefold()))


def _entries(item: Item) -> Iterator[tuple[int, float]]:
    for category in item.get("categories", ()):
        yield _key(_CATEGORY, category), 0
    for tag in item.get("tags", ()):
        yield _key(_TAG, tag), 0
    for name, entry in item.get("attributes", {}).items():
        for value in entry if isinstance(entry, list) else (entry,):
            number = number_in(value)
            if number is None:
                yield _key(_TEXT, name, str(value)), 0
            else:
                yield _key(_NUMBER, name), number


def _passing(block: Block, wanted: Filter) -> NDArray[np.bool_]:
    mask = np.full(block.n_rows, not wanted.categories)
    for category in wanted.categories:
        mask[block.places[block.span(_key(_CATEGORY, category))]] = True
    for tag in wanted.tags:
        mask &= _marked(block, block.places[block.span(_key(_TAG, tag))])
    for condition in wanted.where:
        mask &= _marked(block, _matching(block, condition)) != (condition.operator == "!=")
    return mask


def _matching(block: Block, condition: Condition) -> NDArray[np.uint16]:
    if condition.number is None:
        return block.places[block.span(_key(_TEXT, condition.attribute, condition.text))]
    span = block.span(_key(_NUMBER, condition.attribute))
    compare = _COMPARISONS[condition.operator]
    return block.places[span].compress(compare(block.values[span], condition.number))


def _marked(block: Block, places: NDArray[np.uint16]) -> NDArray[np.bool_]:
    mask = np.zeros(block.n_rows, np.bool_)
    mask[places] = True
    return mask
