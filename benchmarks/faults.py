"""Inject faults into a service under traffic, and audit it: `python -m benchmarks.faults`."""

import contextlib
import json
import sys
import tempfile
import time

import click

from tests.faults.havoc import run_faults
from tests.faults.shops import trained_store
from tests.support.redis_servers import RedisServer

# Longer than the worker's lease and than the wait for a reply from Redis.
LONGEST_PAUSE_SECONDS = 9


@click.command()
@click.option("--faults", default=200, show_default=True, type=click.IntRange(1))
@click.option("--seed", default=0, show_default=True)
def main(faults: int, seed: int) -> None:
    """Print the figures, and the service's log on standard error. Exit with 1 on any loss."""
    started = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(durable=True) as redis,
        trained_store(redis.url, seed) as store,
        contextlib.redirect_stdout(sys.stderr),
    ):
        figures = run_faults(store, redis, folder, faults, seed, LONGEST_PAUSE_SECONDS, 2)
    click.echo(json.dumps(figures | {"seconds": round(time.monotonic() - started)}, indent=2))
    sys.exit(bool(figures["lost"] or figures["unexpected"] or figures["tracebacks"]))


if __name__ == "__main__":
    main()
