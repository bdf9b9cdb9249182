"""`styletwins status`."""

import json

import click

from styletwins.cli.reports import status_lines
from styletwins.engine.status import read_status
from styletwins.runtime.connection import open_store
from styletwins.runtime.settings import load_settings


@click.command("status")
@click.option("--json", "as_json", is_flag=True, help="Print what GET /v1/status gives.")
def command(as_json: bool) -> None:
    """Show the counts, the model's age and the worker's lag."""
    with open_store(load_settings()) as store:
        status = read_status(store)
    click.echo(json.dumps(status, indent=2) if as_json else "\n".join(status_lines(status)))
