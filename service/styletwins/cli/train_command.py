"""`styletwins train`."""

import click

from styletwins.cli.reports import model_lines
from styletwins.runtime.connection import open_store
from styletwins.runtime.logs import configure_logging
from styletwins.runtime.settings import load_settings


@click.command("train")
def command() -> None:
    """Train and publish a model now, with or without a worker."""
    settings = load_settings()
    configure_logging(settings)
    with open_store(settings) as store:
        # Imported only now: this compiles the kernels, for which --help must not wait.
        from styletwins.engine.training import train_now

        click.echo("\n".join(model_lines(train_now(store))))
