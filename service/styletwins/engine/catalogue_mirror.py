"""Keeping a process's catalogue and scales in step with the store."""

import threading
from collections.abc import Sequence

import numpy as np

from styletwins.catalogue.catalogue import Catalogue
from styletwins.domain.errors import UnavailableError
from styletwins.domain.events import Events, EventTable
from styletwins.domain.scales import Scale, parse_scale
from styletwins.store import items
from styletwins.store.head import Head, read_head
from styletwins.store.store import Store


class CatalogueMirror:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.catalogue = Catalogue()
        self.scales: list[Scale] = []
        self.position = ""
        self._replicated = ""
        self.lock = threading.RLock()

    def follow(self) -> Head:
        """Catch up. After a flush or a restore, `catalogue` is another object."""
        with self.lock:
            head = read_head(self.store)
            if head.catalogue != self.position:
                changed = items.changed_rows(self.store, self.position, head.catalogue)
                catalogue = Catalogue() if changed is None else self.catalogue
                self._read_into(
                    catalogue, range(int(head.rows or 0)) if changed is None else changed
                )
                self.catalogue, self.position = catalogue, head.catalogue
            if head.scales.split() != [str(scale) for scale in self.scales]:
                self.scales = [parse_scale(text) for text in head.scales.split()]
            return head

    def place(self, table: EventTable) -> Events:
        """Return the table's events in the store's rows, creating unknown items and scales."""
        if new_scales := [scale for scale in table.scales if scale not in self.scales]:
            items.add_scales(self.store, new_scales)
        rows = list(map(self.catalogue.row_of, table.item_ids))
        if new_scales or None in rows:
            unknown = [name for name, row in zip(table.item_ids, rows, strict=True) if row is None]
            items.add_items(self.store, unknown)
            self.follow()
            rows = list(map(self.catalogue.row_of, table.item_ids))
            if None in rows or not set(table.scales) <= set(self.scales):
                raise UnavailableError("the store was replaced during the write; resend it")
        # Another request may have made these rows, and they lie in another slot than the events.
        if self.store.wait_replicas and (position := self.position) != self._replicated:
            items.await_replicas(self.store, position)
            self._replicated = position
        return table.in_rows(np.array(rows, np.int32), self.scales)

    def _read_into(self, catalogue: Catalogue, rows: Sequence[int]) -> None:
        for some, documents in items.read_documents(self.store, rows):
            present = [document for document in documents if document is not None]
            if len(present) < len(some):
                raise UnavailableError("the store was replaced while its items were read")
            catalogue.apply(some, present)
