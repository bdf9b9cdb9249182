"""A process's copy of the items, with everything that is looked up by their descriptions."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import orjson
from numpy.typing import NDArray

from styletwins.catalogue.cache import BoundedCache
from styletwins.catalogue.content import Content
from styletwins.catalogue.facets import Facets, Passing
from styletwins.catalogue.measures import Measure, closeness
from styletwins.catalogue.names import GroupCodes, Names
from styletwins.catalogue.search import EXACT, Matches, TextSearch
from styletwins.domain.filters import Filter
from styletwins.domain.records import Item

_CACHE_BYTES = 64 << 20
_NUMBERS_SHARE = 0.3  # of content similarity; the rest is text
_NO_ITEM: Item = {"id": ""}


class _Eligibility(NamedTuple):
    revision: int
    mask: NDArray[np.bool_]
    passing: Passing | None


class Catalogue:
    """One thread calls `apply` while any others read. Fork only while no call is under way.

    The indexes behind filters, search and similarity are brought up to date by the first read
    that needs them, or by `warm`. Only reads that need the same index wait for that.
    """

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.revision = 0
        self._size = 0
        self._documents: list[bytes] = []
        self._names = Names()
        self._group_codes = GroupCodes()
        self._shadowed: set[int] = set()
        # Columns by row, with room to grow.
        self._on_offer = np.empty(0, np.bool_)
        self._unshadowed = np.empty(0, np.bool_)
        self._meant = np.empty(0, np.int32)
        self._groups = np.empty(0, np.int32)
        self._checksums = np.empty(0, np.uint32)
        self._facets = Facets(self._documents)
        self._search = TextSearch(self._documents)
        self._content = Content(self._documents)
        self._eligibilities = BoundedCache[_Eligibility](_CACHE_BYTES)
        self._matches = BoundedCache[Matches](_CACHE_BYTES)
        self._measures = BoundedCache[Measure](_CACHE_BYTES)

    def __len__(self) -> int:
        return self._size

    def apply(self, rows: Sequence[int], documents: Sequence[bytes]) -> None:
        """Set rows to the JSON of their items. New rows come in rising order, with no gap."""
        self._reserve(int(max(rows, default=-1)) + 1)
        changed = []
        try:
            for row, document in zip(map(int, rows), documents, strict=True):
                if row == self._size:
                    self._add(row, document)
                elif document != self._documents[row]:
                    self._replace(row, document)
                    changed.append(row)
        finally:
            for index in (self._facets, self._search, self._content):
                index.note(changed)
            # Last, so that nothing read halfway is cached as current.
            self._matches, self._measures = BoundedCache(_CACHE_BYTES), BoundedCache(_CACHE_BYTES)
            self.revision += 1

    def warm(self) -> None:
        """Bring every index up to date. Costs nothing when they are."""
        for index in (self._facets, self._search, self._content):
            index.catch_up()

    def item(self, row: int) -> Item:
        return orjson.loads(self._documents[row])

    def document(self, row: int) -> bytes:
        return self._documents[row]

    def checksums(self) -> NDArray[np.uint32]:
        """Return the CRC-32 of each row's document."""
        size = self._size
        return self._checksums[:size].copy()

    def row_of(self, name: str) -> int | None:
        """Return the row that an id or alias means. An alias wins over an id."""
        return self._names.row_of(name)

    def rows_of(self, names: Collection[str]) -> NDArray[np.int32]:
        """Return `row_of` each name, with -1 for one that is unknown."""
        return np.fromiter(self._names.rows_of(names), np.int32, len(names))

    def own_row(self, name: str) -> int | None:
        return self._names.own.get(name)

    def redirects(self) -> NDArray[np.int32] | None:
        """Return the row that each row means, if any row's id is another item's alias."""
        size = self._size
        return self._meant[:size] if self._shadowed else None

    def groups(self) -> NDArray[np.int32] | None:
        """Return each row's group code, or -1, if any item has a group."""
        size = self._size
        return self._groups[:size] if self._group_codes else None

    def eligible(self, wanted: Filter) -> NDArray[np.bool_]:
        """Mark the rows that a list may show. The result is shared, and so read-only."""
        revision = self.revision
        cached = self._eligibilities.get(wanted)
        if cached and cached.revision == revision:
            return cached.mask
        size = self._size
        mask = self._on_offer[:size] & self._unshadowed[:size]
        passing = None
        if any(wanted):
            passing = self._facets.passing(wanted, cached.passing if cached else None)
            mask &= passing.mask[:size]
        mask.flags.writeable = False
        self._eligibilities.put(wanted, _Eligibility(revision, mask, passing), 2 * size)
        return mask

    def search(self, query: str, prefix: bool = False) -> Matches:
        """Return all matching rows, eligible or not, and their tiers, as read-only arrays.

        Tier 2 is the exact title, id or alias; tier 1 has every word in the title, categories
        or tags; tier 0 is the rest. With `prefix`, the last word may be unfinished.
        """
        cache, key = self._matches, (query, prefix)
        matches = cache.get(key)
        if matches is None:
            rows, tiers = self._search.find(query, prefix)
            named = self.row_of(query.strip())
            if named is not None:
                others = rows != named
                rows = np.append(np.int32(named), rows[others])
                tiers = np.append(np.int8(EXACT), tiers[others])
            rows.flags.writeable = tiers.flags.writeable = False
            matches = rows, tiers
            cache.put(key, matches, rows.nbytes + tiers.nbytes + 4 * len(query))
        return matches

    def similar_scores(self, rows: Sequence[int] | NDArray[np.int32]) -> NDArray[np.float32]:
        """Score every row from 0 to 1 by its likeness in content to these, on average."""
        items = [self.item(row) for row in rows]
        size = self._size
        if not items:
            return np.zeros(size, np.float32)
        scores = self._content.cosines(items)[:size] * (1 - _NUMBERS_SHARE)
        for item in items:
            if item.get("attributes"):
                scores += closeness(item, self._measure, size) * (_NUMBERS_SHARE / len(items))
        return scores

    def _measure(self, attribute: str) -> Measure:
        cache = self._measures
        measure = cache.get(attribute)
        if measure is None:
            measure = Measure.of(self._facets.numbers(attribute))
            cache.put(attribute, measure, measure.positions.nbytes)
        return measure

    def _add(self, row: int, document: bytes) -> None:
        item: Item = orjson.loads(document)
        self.ids.append(item["id"])
        self._documents.append(document)
        self._describe(row, document, _NO_ITEM, item)
        if item["id"] in self._names.aliases:
            self._redirect(row)
        # A reader that finds the row by name must find it within the length too.
        self._size = row + 1
        self._names.own[item["id"]] = row
        self._move_aliases(row, _NO_ITEM, item)

    def _replace(self, row: int, document: bytes) -> None:
        old, item = self.item(row), orjson.loads(document)
        self._documents[row] = document
        self._describe(row, document, old, item)
        self._move_aliases(row, old, item)

    def _describe(self, row: int, document: bytes, old: Item, item: Item) -> None:
        self._checksums[row] = crc32(document)
        self._on_offer[row] = item.get("available", True) and not item.get("deleted")
        old_group, group = old.get("group"), item.get("group")
        if group != old_group:
            self._groups[row] = self._group_codes.join(group) if group else -1
            if old_group:
                self._group_codes.leave(old_group)

    def _move_aliases(self, row: int, old: Item, item: Item) -> None:
        if "aliases" in old or "aliases" in item:
            aliases = () if item.get("deleted") else item.get("aliases", ())
            for other in self._names.move_aliases(row, old.get("aliases", ()), aliases):
                self._redirect(other)

    def _redirect(self, row: int) -> None:
        meant = self._names.aliases.get(self.ids[row], row)
        self._meant[row] = meant
        self._unshadowed[row] = meant == row
        if meant == row:
            self._shadowed.discard(row)
        else:
            self._shadowed.add(row)

    def _reserve(self, size: int) -> None:
        if size > len(self._meant):
            room = size + size // 4
            self._on_offer = _continued(self._on_offer, np.zeros(room, np.bool_))
            self._unshadowed = _continued(self._unshadowed, np.ones(room, np.bool_))
            self._meant = _continued(self._meant, np.arange(room, dtype=np.int32))
            self._groups = _continued(self._groups, np.full(room, -1, np.int32))
            self._checksums = _continued(self._checksums, np.zeros(room, np.uint32))


def _continued(column: NDArray[Any], longer: NDArray[Any]) -> NDArray[Any]:
    longer[: len(column)] = column
    return longer
