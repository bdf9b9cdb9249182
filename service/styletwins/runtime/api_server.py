"""The API under gunicorn, as the supervisor runs it: `api_server SOCKET_FD WORKERS THREADS`."""

import gc
import logging
import os
import sys
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from prometheus_client import multiprocess

from styletwins.domain.errors import StyleTwinsError, UnavailableError
from styletwins.runtime.connection import open_store
from styletwins.runtime.http_worker import MAX_REQUEST_LINE, HttpWorker
from styletwins.runtime.locks import private_folder
from styletwins.runtime.logs import configure_logging
from styletwins.runtime.settings import load_settings
from styletwins.runtime.supervisor import GRACE_SECONDS, REFUSED

log = logging.getLogger("styletwins.api")


class _SharedLog(Logger):  # type: ignore[misc]
    """Passes gunicorn's warnings and errors on to our handler."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, **options: Any) -> None:
        self._app, self._options = app, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


def serve_api(socket_fd: int, workers: int, threads: int) -> None:
    settings = load_settings()
    configure_logging(settings)
    with open_store(settings, check=False) as store:
        try:
            store.check()
        except UnavailableError as error:
            log.warning("answering 503 until Redis is back", extra={"cause": error.message})
        cache = private_folder(settings.data, "cache")
        # Imported only now, so that a refusal does not wait for the kernels to compile.
        from styletwins.api.app import create_app

        app = create_app(
            store, settings.api_keys, settings.cors_origins, cache, settings.access_log
        )
        # Keeps the collector from touching, and so copying, the pages that the forks share.
        gc.freeze()
        _run(app, socket_fd, workers, threads)


def _run(app: Flask, socket_fd: int, workers: int, threads: int) -> None:
    server = _Gunicorn(
        app,
        bind=f"fd://{socket_fd}",
        workers=workers,
        threads=threads,
        worker_class=HttpWorker,
        preload_app=True,
        # Longer than the usual load balancer's 60 s, so that it is never us who close first.
        keepalive=75,
        graceful_timeout=GRACE_SECONDS,
        limit_request_line=MAX_REQUEST_LINE,
        logger_class=_SharedLog,
        loglevel="warning",
        control_socket_disable=True,
        child_exit=lambda _, worker: multiprocess.mark_process_dead(worker.pid),  # type: ignore[no-untyped-call]
    )
    master = os.getpid()
    try:
        server.run()
    except SystemExit as end:
        # gunicorn's forks end this way too, and must not release what the master still holds.
        if os.getpid() != master:
            os._exit(int(end.code or 0))
        raise


if __name__ == "__main__":
    try:
        serve_api(*map(int, sys.argv[1:]))
    except StyleTwinsError as error:
        print(f"Error: {error.message}", file=sys.stderr)
        sys.exit(REFUSED)
