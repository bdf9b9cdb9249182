"""Deciding when to train, and watching the process that does."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import structlog

from styletwins.domain.times import now_ms
from styletwins.engine.generation import Basis
from styletwins.store.feed import Totals, read_totals
from styletwins.store.head import Head, read_head
from styletwins.store.lease import Lease, holders
from styletwins.store.store import Store

_TRAINER = [sys.executable, "-Pm", "styletwins.runtime.tether", "styletwins_workers.trainer"]
_GROWTH = 0.1
_MOST_DELTA_BYTES = 32 * 2**20
# Growth alone keeps the machine training for at most about a fifth of the time.
_REST_PER_SECOND_TRAINED = 4
_LEAST_REST_SECONDS = 3
_IMPORT_QUIET_SECONDS = 10

log = structlog.get_logger()


def reason_to_train(
    head: Head,
    totals: Totals,
    every_seconds: float,
    delta_bytes: int,
    unusable_generation: str,
    importing: bool,
) -> str | None:
    if not head.generation:
        return "first model" if totals.events and (head.wanted or not importing) else None
    basis = Basis.parse(head.basis)
    if head.wanted != basis.wanted:
        return "requested"
    age = (now_ms() - basis.published_ms) / 1000
    edits = int(head.edits or 0) - basis.edits
    is_rested = age >= max(_LEAST_REST_SECONDS, _REST_PER_SECOND_TRAINED * basis.seconds)
    if is_rested and head.generation == unusable_generation:
        return "unusable model"
    if importing or (totals == basis.totals and not edits):
        return None
    if age >= every_seconds:
        return "schedule"
    if not is_rested:
        return None
    if abs(totals.events - basis.totals.events) > _GROWTH * basis.totals.events:
        return "more events"
    if edits > _GROWTH * int(head.rows or 0):
        return "new descriptions"
    return "many deltas" if delta_bytes > _MOST_DELTA_BYTES else None


class SlowLoop:
    """A training has a process of its own, so it stalls nothing and its memory is given back."""

    def __init__(self, store: Store, lease: Lease, every_seconds: float) -> None:
        self._store = store
        self._lease = lease
        self._every_seconds = every_seconds
        self._trainer: subprocess.Popen[bytes] | None = None
        self._failures = 0
        self._not_before = 0.0
        self._imports: int | None = None
        self._importing_until = 0.0

    def step(self, delta_bytes: int, unusable_generation: str) -> None:
        now = time.monotonic()
        if self._trainer:
            if self._trainer.poll() is None:
                return
            self._failures = self._failures + 1 if self._trainer.returncode else 0
            self._not_before = now + min(2**self._failures - 1, 600)
            self.close()
        totals = read_totals(self._store)
        if self._imports not in (None, totals.imports):
            self._importing_until = now + _IMPORT_QUIET_SECONDS
        self._imports = totals.imports
        if now < self._not_before or holders(self._store)[1]:
            return
        head, importing = read_head(self._store), now < self._importing_until
        if reason := reason_to_train(
            head, totals, self._every_seconds, delta_bytes, unusable_generation, importing
        ):
            log.info("training", reason=reason)
            self._trainer = subprocess.Popen([*_TRAINER, self._lease.token], stdin=subprocess.PIPE)
            # Requests come first. Only root may set a niceness below the inherited one.
            os.setpriority(os.PRIO_PROCESS, self._trainer.pid, os.nice(0) + 10)

    def close(self) -> None:
        if self._trainer:
            # Closing its standard input stops it.
            with suppress(subprocess.TimeoutExpired):
                self._trainer.communicate(timeout=2)
            self._trainer.kill()
            self._trainer.wait()
            self._trainer = None
