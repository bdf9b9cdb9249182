"""`styletwins key`."""

import click

from styletwins.domain.errors import StyleTwinsError
from styletwins.engine.keys import retire_old_keys, rotate_key, stored_keys
from styletwins.runtime.connection import open_store
from styletwins.runtime.settings import load_settings


@click.command("key")
@click.option("--rotate", is_flag=True, help="Make a new key; older ones go on working.")
@click.option("--retire-old", is_flag=True, help="End every key but the newest.")
def command(rotate: bool, retire_old: bool) -> None:
    """Print the API key, and nothing else."""
    settings = load_settings()
    if settings.api_keys:
        if rotate or retire_old:
            raise StyleTwinsError(
                "the keys come from STYLETWINS_API_KEY; to rotate, set it to NEW,OLD and restart, "
                "then to NEW once every client has moved"
            )
        click.echo(settings.api_keys[0])
        return
    with open_store(settings) as store:
        if rotate:
            rotate_key(store)
        if retire_old:
            click.echo(f"Keys retired: {retire_old_keys(store)}", err=True)
        click.echo(stored_keys(store)[0])
