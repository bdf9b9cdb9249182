"""A progress bar that shows on terminals alone."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Give a function that takes the share done. Until it is called, the bar only pulses."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return

    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda share: bar.update(task, total=1, completed=share)
