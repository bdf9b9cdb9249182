"""One format for structlog's events and the standard library's records, on standard error."""

import logging
import sys

import structlog
from structlog.typing import Processor

from styletwins.runtime.settings import Settings


def configure_logging(settings: Settings) -> None:
    """Log as text on a terminal and as JSON lines elsewhere, unless a format is set."""
    context: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.CallsiteParameterAdder(
            [structlog.processors.CallsiteParameter.PROCESS]
        ),
        # Plain tracebacks: the richer kinds show local variables, which may hold a key.
        structlog.processors.format_exc_info,
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[*context, structlog.stdlib.ExtraAdder()],
            processor=_renderer(settings),
        )
    )
    # At DEBUG, numba and other libraries would bury our lines.
    level = logging.getLevelNamesMapping()[settings.log_level]
    logging.basicConfig(handlers=[handler], level=max(level, logging.INFO), force=True)
    logging.captureWarnings(True)
    ours = logging.getLogger("styletwins")
    ours.setLevel(level)
    structlog.configure(
        processors=[*context, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: ours,
        cache_logger_on_first_use=True,
    )


def _renderer(settings: Settings) -> Processor:
    on_terminal = sys.stderr.isatty()
    if settings.log_format == "json" or not (settings.log_format or on_terminal):
        return structlog.processors.JSONRenderer()
    return structlog.dev.ConsoleRenderer(
        colors=on_terminal,
        repr_native_str=True,
        exception_formatter=structlog.dev.plain_traceback,
    )
