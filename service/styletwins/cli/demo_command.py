"""`styletwins demo`."""

import os
import shlex
from typing import Any
from urllib.parse import quote

import click

from styletwins.cli.serve_options import serve_options
from styletwins.demo.loading import load_shop
from styletwins.demo.shop import generate_shop
from styletwins.engine.keys import stored_keys
from styletwins.engine.status import read_status
from styletwins.runtime.connection import open_store
from styletwins.runtime.logs import configure_logging
from styletwins.runtime.settings import Settings, load_settings
from styletwins.runtime.supervisor import ServeOptions, Supervisor

_WELCOME = """
StyleTwins is serving at {url}
The shop is generated from a seed: no garment, brand or shopper in it is real.

  Console   {url}/console#key={key_in_url}
  API key   {key}
  API docs  {url}/docs
  Data      {data}

Try it:

  curl -H {header} '{url}/v1/recommendations?user=shopper-1&n=3'

Ctrl-C stops the demo.
"""


@click.command("demo")
@serve_options
@click.option("--seed", type=click.IntRange(min=0), default=1, show_default=True)
@click.option("--garments", type=click.IntRange(min=1), default=2000, show_default=True)
@click.option("--shoppers", type=click.IntRange(min=1), default=5000, show_default=True)
def command(seed: int, garments: int, shoppers: int, **options: Any) -> None:
    """Serve a generated fashion shop, apart from your own data.

    The shop is made on the first start and then kept. Delete its folder to make another.
    """
    settings = _demo_settings()
    configure_logging(settings)
    with Supervisor(settings, ServeOptions(**options)) as supervisor:
        with open_store(settings) as store:
            if not read_status(store)["model"]:
                click.echo(f"Generating {garments:,} garments and {shoppers:,} shoppers...")
                load_shop(store, generate_shop(seed, garments, shoppers))
                click.echo("Training. The first start on a machine also compiles the model...")
                # Imported only now, since that is what compiles it.
                from styletwins.engine.training import train_now

                train_now(store)
            key = (settings.api_keys or stored_keys(store))[0]
        fields = {
            "key": key,
            "key_in_url": quote(key, safe=""),
            "header": shlex.quote(f"Authorization: Bearer {key}"),
            "data": settings.data,
        }
        supervisor.run(lambda url: click.echo(_WELCOME.format(url=url, **fields)))


def _demo_settings() -> Settings:
    """Point this process and its children away from the real store."""
    for name in ("REDIS_URL", "WAIT_REPLICAS", "RETENTION_DAYS"):
        os.environ.pop(f"STYLETWINS_{name}", None)
    os.environ["STYLETWINS_DATA"] = str(load_settings().data / "demo")
    return load_settings()
