"""`styletwins backup`."""

from pathlib import Path

import click

from styletwins.runtime.backup import back_up
from styletwins.runtime.connection import open_store
from styletwins.runtime.settings import load_settings


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Copy the whole store to FILE, model and keys included, while the service runs on."""
    with open_store(load_settings()) as store:
        back_up(store, file)
    click.echo(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB)")
