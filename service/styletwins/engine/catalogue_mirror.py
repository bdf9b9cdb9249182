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
        self._replicated: tuple[Catalogue | None, int, list[Scale]] = None, 0, []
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
        placed = np.array(rows, np.int32)
        if len(placed) and self.store.link.is_cluster:
            self._await_replicas(int(placed.max()), table.scales)
        return table.in_rows(placed, self.scales)

    def _await_replicas(self, row: int, scales: Sequence[Scale]) -> None:
        """Rows and events lie on different nodes, so a failover could lose a row and keep its
        events. The row would go to the next new item, and the events with it.
        """
        catalogue, n_rows, known = self._replicated
        if catalogue is self.catalogue and row < n_rows and all(s in known for s in scales):
            return
        with self.lock:
            position, held = self.position, (self.catalogue, len(self.catalogue), self.scales)
        items.await_replicas(self.store, position)
        self._replicated = held

    def _read_into(self, catalogue: Catalogue, rows: Sequence[int]) -> None:
        for some, documents in items.read_documents(self.store, rows):
            present = [document for document in documents if document is not None]
            if len(present) < len(some):
                raise UnavailableError("the store was replaced while its items were read")
            catalogue.apply(some, present)
