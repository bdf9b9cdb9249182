"""Standing by for the lease, and running the loops while holding it."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import structlog

from styletwins.domain.errors import StyleTwinsError, UnavailableError
from styletwins.engine.erasure import forget_idle_users
from styletwins.engine.merging import finish_merges
from styletwins.runtime.settings import Settings
from styletwins.store.lease import Lease
from styletwins.store.store import Store
from styletwins_workers.fast_loop import FastLoop
from styletwins_workers.slow_loop import SlowLoop

_TICK_SECONDS = 0.5
_CHORE_SECONDS = 10
_FAILURE_PAUSE_SECONDS = 5

log = structlog.get_logger()


def work(store: Store, settings: Settings, stop: threading.Event) -> None:
    """Return when `stop` is set. Redis being out of reach is waited out."""
    while not stop.is_set():
        lease = Lease(store, store.keys.lease)
        with _failure_logged():
            if lease.take():
                log.info("leading")
                with lease.kept():
                    _lead(store, settings, lease, stop)
                continue
        stop.wait(_TICK_SECONDS)


def _lead(store: Store, settings: Settings, lease: Lease, stop: threading.Event) -> None:
    fast, chores_due = FastLoop(store, lease), 0.0
    with closing(SlowLoop(store, lease, settings.train_every_seconds)) as slow:
        while not (stop.is_set() or lease.lost.is_set()):
            is_behind = False
            with _failure_logged():
                slow.step(fast.delta_bytes, fast.unusable_generation)
            with _failure_logged():
                is_behind = fast.step()
            with _failure_logged():
                if time.monotonic() >= chores_due:
                    finish_merges(store)
                    days = settings.retention_days
                    if not (days and forget_idle_users(store, days)):
                        chores_due = time.monotonic() + _CHORE_SECONDS
            stop.wait(0 if is_behind else _TICK_SECONDS)
    if lease.lost.is_set():
        log.warning("lease lost; standing by")


@contextmanager
def _failure_logged() -> Iterator[None]:
    """One failing step must not stop the others: a training may be what clears its cause."""
    try:
        yield
    except UnavailableError as error:
        log.warning("store unavailable", cause=error.message)
        time.sleep(_TICK_SECONDS)
    except StyleTwinsError:
        raise
    except Exception:
        log.exception("worker step failed")
        time.sleep(_FAILURE_PAUSE_SECONDS)
