"""A process's copy of the catalogue and the current model."""

import threading
import time
from pathlib import Path

import structlog

from styletwins.engine.catalogue_mirror import CatalogueMirror
from styletwins.engine.census import take_census
from styletwins.engine.generation import load_model
from styletwins.engine.served_model import ServedModel
from styletwins.engine.view import View
from styletwins.store.feed import Totals, read_totals
from styletwins.store.head import Head
from styletwins.store.models import MissingGenerationError, deltas_after
from styletwins.store.store import Store

# On a cluster, how long a request may go by the head as last read, which spares its one node.
HEAD_CACHE_SECONDS = 0.05
# The stand-in for a model counts the events of this many users in each shard.
_STAND_IN_USERS = 200
_QUICK_STAND_IN_SECONDS = 0.03

log = structlog.get_logger()


class Mirror:
    def __init__(self, store: Store, cache: Path | None = None) -> None:
        self.store = store
        self.items = CatalogueMirror(store)
        self.view: View | None = None
        self.head: Head | None = None
        self._cache = cache
        self._loading = threading.Lock()
        self._loaded: tuple[object, ServedModel] | None = None
        self.unusable = ""  # the current generation, if it cannot be read
        self._stand_in_totals: Totals | None = None
        self._stand_in_seconds = self._stand_in_built = 0.0

    def view_at(self, stamp: list[bytes | None]) -> View:
        """The view for a request that found `stamp` in the head."""
        view = self.view
        if view is None or view.stamp != stamp:
            return self.refresh(urgent=True)
        if not view.model.generation and self._stand_in_seconds < _QUICK_STAND_IN_SECONDS:
            return self.refresh(urgent=True)
        return view

    def refresh(self, urgent: bool = False) -> View:
        """Catch up with the store. A request is `urgent`: it loads a model only when it must."""
        may_recount = True
        while True:
            with self.items.lock:
                head = self.items.follow()
                if head.generation != self.unusable:
                    self.unusable = ""  # a restore may bring that generation back
                if model := self._usable_model(head, urgent, may_recount):
                    catalogue = self.items.catalogue
                    model.describe(catalogue)
                    if self._apply_deltas(model, head):
                        self.head = head
                        view = View(head.stamp, catalogue, self.items.scales, model, len(catalogue))
                        self.view = view
                        return view
                    self._loaded = None
                seen = self._loaded
            # Outside the catalogue's lock, so that requests go on with the model they have.
            with self._loading:
                if self._loaded is seen:
                    self._load(head.generation)
            may_recount = False

    def _usable_model(self, head: Head, urgent: bool, may_recount: bool) -> ServedModel | None:
        # Rows mean nothing across a flush or a restore, which replaces the catalogue object.
        if not self._loaded or self._loaded[0] is not self.items.catalogue:
            return None
        model = self._loaded[1]
        wanted = "" if head.generation == self.unusable else head.generation
        if model.generation != wanted:
            return model if urgent and wanted and head.required != wanted else None
        return None if not wanted and may_recount and self._stand_in_is_due(urgent) else model

    def _stand_in_is_due(self, urgent: bool) -> bool:
        """A small store's stand-in is rebuilt by any request; a larger one's now and then."""
        if self._stand_in_seconds >= _QUICK_STAND_IN_SECONDS:
            rested = time.monotonic() - self._stand_in_built > 20 * self._stand_in_seconds
            if urgent or not rested:
                return False
        return read_totals(self.store) != self._stand_in_totals

    def _load(self, generation: str) -> None:
        catalogue = self.items.catalogue
        if generation and generation != self.unusable:
            try:
                self._loaded = catalogue, load_model(self.store, generation, self._cache)
            except MissingGenerationError as error:
                log.warning("model unusable; serving popular items", cause=error.message)
                self.unusable = generation
            return
        started = time.thread_time()
        self._stand_in_totals = read_totals(self.store)
        self._loaded = catalogue, ServedModel.stand_in(take_census(self.items, _STAND_IN_USERS))
        self._stand_in_seconds = time.thread_time() - started
        self._stand_in_built = time.monotonic()

    def _apply_deltas(self, model: ServedModel, head: Head) -> bool:
        """Return False if the model has a delta that the store no longer has."""
        if model.generation != head.generation or model.delta == head.delta:
            return True
        deltas = deltas_after(self.store, head.generation, model.delta, head.delta or "0")
        for position, delta in deltas or ():
            model.apply(position, delta, self.items.scales)
        return deltas is not None
