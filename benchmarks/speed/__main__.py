import tempfile
from pathlib import Path

import click

from styletwins.runtime.threads import limit_blas_threads

PARTS = ["serving", "commands", "routes", "million", "growth"]


@click.command()
@click.argument("ratings", type=click.Path(exists=True, path_type=Path))
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="Run these parts alone.")
@click.option("--size", default=1_000_000, help="Items and users of the part `million`.")
@click.option("--events", multiple=True, default=[10**6, 10**7, 5 * 10**7], help="For `growth`.")
def main(ratings, only, size, events):
    """Print a table of our speed beside the peers'. Needs wrk, and an otherwise idle machine.

    RATINGS is a CSV whose first columns are user, item and a rating from 1 to 5.
    """
    limit_blas_threads()
    from benchmarks.speed import commands, routes, scale, serving

    parts = {
        "serving": lambda folder: serving.run(ratings, folder),
        "commands": lambda folder: commands.run(ratings, folder),
        "routes": routes.small,
        "million": lambda folder: scale.million(folder, size),
        "growth": lambda folder: scale.growth(folder, events),
    }
    print("| Work | StyleTwins | Peer | Ratio | |\n|---|---|---|---|---|")
    for part in only or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder))


main()
