"""`styletwins serve`."""

from typing import Any

import click

from styletwins.cli.serve_options import serve_options
from styletwins.runtime.settings import load_settings
from styletwins.runtime.supervisor import ServeOptions, Supervisor


@click.command("serve")
@serve_options
def command(**options: Any) -> None:
    """Run the API, the worker and, unless one is configured, a Redis."""
    settings = load_settings()

    def announce(url: str) -> None:
        click.echo(f"StyleTwins is serving at {url}")
        if not settings.redis_url:
            click.echo(f"Its data is in {settings.data}")
        click.echo("`styletwins key` prints the API key. Ctrl-C stops the service.")

    with Supervisor(settings, ServeOptions(**options)) as supervisor:
        supervisor.run(announce)
