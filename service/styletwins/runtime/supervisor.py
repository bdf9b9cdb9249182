"""`serve`: keeps the API, the worker and the local Redis running, and stops them in order."""

import logging
import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Self

from styletwins.domain.errors import StyleTwinsError
from styletwins.runtime import listener
from styletwins.runtime.child import Child
from styletwins.runtime.local_redis import LocalRedis
from styletwins.runtime.locks import (
    open_lock,
    private_folder,
    read_pid,
    scratch_folder,
    try_lock,
    write_pid,
)
from styletwins.runtime.settings import Settings

GRACE_SECONDS = 20  # for requests under way at a stop
REFUSED = os.EX_CONFIG  # the API's exit status when a restart would not help; it has said why
_TICK_SECONDS = 0.05
_REDIS_PAUSE_SECONDS = 0.5  # keeps a server that fails at once from being started in a tight loop

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServeOptions:
    host: str
    port: int
    workers: int
    threads: int
    no_worker: bool


class Supervisor:
    """Entering claims the data folder and the port; `run` starts the service.

    The children read their settings from this process's environment.
    """

    def __init__(self, settings: Settings, options: ServeOptions) -> None:
        self._settings = settings
        self._options = options
        self._redis: LocalRedis | None = None
        self._children: list[Child] = []
        self._stop_requests = 0

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if not self._settings.redis_url:
                self._claim_data_folder(stack)
            self._listener = stack.enter_context(
                listener.bind(self._options.host, self._options.port)
            )
            if not self._settings.redis_url:
                self._redis = stack.enter_context(LocalRedis(self._settings.data))
            self._metrics = stack.enter_context(scratch_folder())
            stack.callback(self._stop_children)
            self._release = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._release.close()

    def run(self, announce: Callable[[str], None]) -> None:
        """Serve until told to stop. `announce` gets the address once the API listens."""
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:  # nohup
                signal.signal(stop, self._request_stop)
        api = self._start_children()
        # Imported only now, so that the children load while structlog does.
        from styletwins.runtime.logs import configure_logging

        configure_logging(self._settings)
        while self._redis and not self._stop_requests and not self._redis.is_ready():
            time.sleep(_TICK_SECONDS)
        while not self._stop_requests and not listener.is_listening(self._listener):
            self._tend(api)
        if not self._stop_requests:
            announce(listener.url_of(self._listener))
        while not self._stop_requests:
            self._tend(api)
        log.info("stopping")

    def _claim_data_folder(self, stack: ExitStack) -> None:
        data = self._settings.data
        lock = stack.enter_context(open_lock(private_folder(data, "redis") / "serve.lock"))
        if not try_lock(lock):
            raise StyleTwinsError(
                f"the data folder {data} is already in use by a service (process "
                f"{read_pid(lock)}); stop that one, or set STYLETWINS_DATA to another folder"
            )
        write_pid(lock, os.getpid())

    def _start_children(self) -> Child:
        options, socket_fd = self._options, self._listener.fileno()
        arguments = [socket_fd, options.workers, options.threads]
        api = Child(
            "api",
            ["styletwins.runtime.api_server", *map(str, arguments)],
            {**os.environ, "PROMETHEUS_MULTIPROC_DIR": str(self._metrics)},
            keep_open=[socket_fd],
        )
        self._children.append(api)
        if not options.no_worker:
            self._children.append(Child("worker", ["styletwins_workers"], os.environ))
        return api

    def _tend(self, api: Child) -> None:
        time.sleep(_TICK_SECONDS)
        if self._stop_requests:
            return
        if api.exit_status() == REFUSED:
            raise SystemExit(1)
        for child in self._children:
            child.restart_if_dead()
        if self._redis and self._redis.launch_if_stopped():
            log.error("child died", extra={"child": "redis"})
            time.sleep(_REDIS_PAUSE_SECONDS)

    def _request_stop(self, *_: object) -> None:
        self._stop_requests += 1

    def _stop_children(self) -> None:
        """Give the children time to finish their work, unless a second signal comes."""
        self._listener.close()
        for child in self._children:
            child.ask_to_stop()
        deadline = time.monotonic() + GRACE_SECONDS + 2
        for child in self._children:
            while (
                child.exit_status() is None
                and self._stop_requests < 2
                and time.monotonic() < deadline
            ):
                time.sleep(_TICK_SECONDS)
            child.kill()
