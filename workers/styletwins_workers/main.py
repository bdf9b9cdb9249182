"""The styletwins-worker command."""

import signal
import sys
import threading
from types import FrameType

import click

from styletwins.domain.errors import StyleTwinsError
from styletwins.runtime.threads import limit_blas_threads


@click.command()
@click.option("--check", is_flag=True, help="Only exit with 0 if a worker leads, and else with 1.")
def main(check: bool) -> None:
    """Train the model and keep it fresh. Of several workers one leads, and the rest stand by."""
    limit_blas_threads()
    # Imported only now, since numpy reads the thread limits when it loads.
    from styletwins.runtime.connection import open_store
    from styletwins.runtime.logs import configure_logging
    from styletwins.runtime.settings import load_settings
    from styletwins.store.lease import holders

    stop = threading.Event()

    def finish(number: int, _: FrameType | None) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second signal ends the process at once
        # Not from this thread, which may have been interrupted while it held the event's lock.
        threading.Thread(target=stop.set).start()

    try:
        settings = load_settings()
        configure_logging(settings)
        with open_store(settings, check=False) as store:
            if check:
                sys.exit(0 if holders(store)[0] else 1)
            from styletwins_workers.leadership import work

            signal.signal(signal.SIGTERM, finish)
            signal.signal(signal.SIGINT, finish)
            work(store, settings, stop)
    except StyleTwinsError as error:
        raise click.ClickException(error.message) from None
