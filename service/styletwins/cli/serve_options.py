"""The options that `serve` and `demo` share."""

import os
from collections.abc import Callable

import click

_OPTIONS = [
    click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on."),
    click.option(
        "--port",
        type=click.IntRange(0, 65535),
        default=8000,
        show_default=True,
        help="Port to listen on; 0 picks a free one.",
    ),
    click.option(
        "--workers",
        type=click.IntRange(min=1),
        default=min(os.cpu_count() or 1, 4),
        show_default="one a core, up to 4",
        help="API processes.",
    ),
    click.option(
        "--threads",
        type=click.IntRange(min=1),
        default=4,
        show_default=True,
        help="Threads in each API process.",
    ),
    click.option("--no-worker", is_flag=True, help="Leave out the background worker."),
]


def serve_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
