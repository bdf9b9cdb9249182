"""`styletwins restore`."""

from pathlib import Path

import click

from styletwins.runtime.connection import open_store
from styletwins.runtime.settings import load_settings
from styletwins.store.feed import read_totals


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Discard what the store holds now.")
def command(file: Path, replace: bool) -> None:
    """Fill the store from a FILE that `backup` wrote. A running API answers 503 meanwhile."""
    # Imported only now: it loads the model's kernels, for which --help must not wait.
    from styletwins.runtime.restore import restore

    with open_store(load_settings()) as store:
        restore(store, file, replace)
        totals = read_totals(store)
    click.echo(f"Restored {totals.users:,} users and {totals.events:,} events")
