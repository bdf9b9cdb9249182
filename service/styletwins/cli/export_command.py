"""`styletwins export`."""

from pathlib import Path

import click

from styletwins.cli.progress import progress_bar
from styletwins.engine import bulk
from styletwins.files import exports
from styletwins.files.writing import is_csv
from styletwins.runtime.connection import open_store
from styletwins.runtime.settings import load_settings
from styletwins.store.store import Store


@click.command("export")
@click.argument(
    "what", type=click.Choice(["events", "items", "users", "recommendations", "alerts"])
)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "-n",
    "--n",
    "length",
    type=click.IntRange(1, 1000),
    default=10,
    show_default=True,
    help="The length of each user's list.",
)
def command(what: str, file: Path, length: int) -> None:
    """Write the store's data, or every user's list, to a file.

    FILE ends in .csv or .jsonl, and then in .gz to be compressed. `import` reads events, items
    and users back unchanged.
    """
    is_csv(file)  # refuses another name before Redis is started
    with open_store(load_settings()) as store, progress_bar("Exporting"):
        count = _write(store, what, file, length)
    noun = what if what in ("events", "items", "users") else f"users' {what}"
    click.echo(f"Wrote {count:,} {noun} to {click.format_filename(file)}.")


def _write(store: Store, what: str, file: Path, length: int) -> int:
    if what == "events":
        return exports.write_events(file, bulk.export_events(store))
    if what == "items":
        return exports.write_items(file, bulk.export_items(store))
    if what == "users":
        return exports.write_users(file, bulk.export_users(store))

    from styletwins.engine.mailing import every_list  # loads the model's compiler

    return exports.write_lists(file, every_list(store, what, length))
