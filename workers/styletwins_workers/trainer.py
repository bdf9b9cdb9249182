"""One training, as the leading worker's child: `trainer LEASE_TOKEN`."""

import os
import signal
import sys
import threading

import structlog

from styletwins.domain.errors import StyleTwinsError
from styletwins.engine.training import WORKER, train_and_publish
from styletwins.runtime.connection import open_store
from styletwins.runtime.logs import configure_logging
from styletwins.runtime.settings import load_settings
from styletwins.store.lease import Lease
from styletwins.store.models import Fence

log = structlog.get_logger()


def train_once(lease_token: str) -> None:
    settings = load_settings()
    configure_logging(settings)
    with open_store(settings) as store:
        ticket = Lease(store, store.keys.ticket, WORKER)
        if not ticket.take():
            return
        threading.Thread(target=_give_way, args=(ticket,), daemon=True).start()
        with ticket.kept():
            log.info("published", **train_and_publish(store, Fence(ticket.token, lease_token)))


def _give_way(ticket: Lease) -> None:
    """`styletwins train` has taken over, and should have the cores."""
    ticket.lost.wait()
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the worker gets Ctrl-C too, and stops this
    try:
        train_once(sys.argv[1])
    except StyleTwinsError as error:
        log.error("training failed", cause=error.message)
        sys.exit(1)
