"""The background threads of an API process."""

import os
import threading
import time
from collections.abc import Callable

import structlog

from styletwins.domain.errors import StyleTwinsError
from styletwins.engine.shop import Shop

_PAUSE_SECONDS = 0.25

log = structlog.get_logger()


class Upkeep:
    """Threads do not survive a fork, so each process starts its own at its first request."""

    def __init__(self, shop: Shop) -> None:
        self._shop = shop
        self._started_in = 0
        self._starting = threading.Lock()
        self._stopped = threading.Event()

    def ensure_running(self) -> None:
        if self._started_in == os.getpid():
            return
        with self._starting:
            if self._started_in != os.getpid():
                self._started_in = os.getpid()
                for chore in (self._shop.mirror.refresh, self._shop.save_profiles, self._warm):
                    threading.Thread(target=self._repeat, args=(chore,), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _warm(self) -> None:
        self._shop.mirror.items.catalogue.warm()

    def _repeat(self, chore: Callable[[], object]) -> None:
        last_failure = ""
        while not self._stopped.wait(_PAUSE_SECONDS):
            try:
                chore()
                last_failure = ""
            except StyleTwinsError as error:
                if error.message != last_failure:
                    log.warning("store unavailable", cause=error.message)
                last_failure = error.message
            except Exception:
                log.exception("upkeep failed")
                time.sleep(5)
