"""A child process of `serve`, started again whenever it dies."""

import logging
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence

_LONGEST_PAUSE_SECONDS = 10.0
_STEADY_SECONDS = 10.0

log = logging.getLogger(__name__)


class Child:
    def __init__(
        self,
        name: str,
        module_and_arguments: Sequence[str],
        environment: Mapping[str, str],
        keep_open: Sequence[int] = (),
    ) -> None:
        self.name = name
        # -P: a file in the current folder must not stand in for a module.
        self._command = [sys.executable, "-Pm", "styletwins.runtime.tether", *module_and_arguments]
        self._environment = environment
        self._keep_open = keep_open
        self._pause = 0.0
        self._restart_at: float | None = None
        self._start()

    def exit_status(self) -> int | None:
        return self._process.poll()

    def restart_if_dead(self) -> None:
        """Restart after a pause that grows while the child keeps failing soon after its start."""
        if self.exit_status() is None:
            return
        now = time.monotonic()
        if self._restart_at is None:
            if now - self._started_at > _STEADY_SECONDS:
                self._pause = 0.0
            log.error("child died", extra={"child": self.name, "status": self.exit_status()})
            self._restart_at = now + self._pause
            self._pause = min(2 * self._pause + 0.1, _LONGEST_PAUSE_SECONDS)
        if now >= self._restart_at:
            self.kill()
            self._start()

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _start(self) -> None:
        # A child inherits blocked signals. Ctrl-C, which a terminal sends to all of us, so reaches
        # the supervisor alone, and gunicorn does not take it as an order to drop its requests.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGHUP])
        try:
            self._process = subprocess.Popen(
                self._command,
                env=self._environment,
                stdin=subprocess.PIPE,
                pass_fds=self._keep_open,
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        self._started_at = time.monotonic()
        self._restart_at = None
