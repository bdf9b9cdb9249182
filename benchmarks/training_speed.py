"""Time the taste model's training beside the peers. Run it on a quiet machine.

python -m benchmarks.training_speed --cache FOLDER NAME=EVENTS
"""

import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.accuracy.data import Source
from benchmarks.accuracy.rating_peers import Cmfrec, SurpriseSvd
from benchmarks.accuracy.results import Results
from benchmarks.accuracy.rows import ROWS
from styletwins.evaluation.methods.served import Served, training_set
from styletwins.evaluation.metrics import Tally
from styletwins.evaluation.model import Model
from styletwins.evaluation.ratings import judge_holdout
from styletwins.evaluation.splits import Split
from styletwins.model.mmmf import TasteSettings
from styletwins.model.mmmf.fitting import fit_taste
from styletwins.recommender.training import TrainingSettings, train

ROW = ROWS["holdout-ratings"]
# An RMSE this close to cmfrec's best counts as reaching it, for cmfrec too.
TOLERANCE = 0.001


class Run(NamedTuple):
    effort: str
    rmse: float
    fit: Callable[[], object]


@click.command()
@click.argument("source", type=Source.parse)
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The accuracy benchmark's folder, for the peers' tuned settings.",
)
@click.option("--threads", type=click.IntRange(1), default=2, show_default=True)
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True)
def main(source: Source, cache: Path, threads: int, repeats: int) -> None:
    """Time each model to cmfrec's best held-out RMSE.

    SOURCE is NAME=EVENTS. Times are medians, and leave out reading and compiling.
    """
    if len(source.paths) > 1:
        raise click.UsageError("the peers read only ratings, so give no items or users")
    results, split = Results(cache, set()), ROW.trial.split(source.dataset, seed=0)
    with threadpool_limits(1, "blas"):
        tuned = {name: results.of(source, ROW, name)["settings"] for name in ("cmfrec", "surprise")}
        cmfrec_runs = list(_cmfrec_runs(split, tuned["cmfrec"], threads))
        target = min(run.rmse for run in cmfrec_runs) + TOLERANCE
        runs = {
            "styletwins": _first_to_reach(target, _taste_runs(split, threads)),
            "cmfrec": _first_to_reach(target, cmfrec_runs),
            "surprise": _first_to_reach(target, _surprise_runs(split, tuned["surprise"])),
        }
        click.echo(f"| To RMSE {target:.4f} | Effort | RMSE | Seconds | ÷ ours |\n{'|---' * 5}|")
        seconds = {name: _seconds(run.fit, repeats) for name, run in runs.items()}
        for name, (effort, rmse, _) in runs.items():
            reached = f"{rmse:.4f}{' (its best)' * (rmse > target)}"
            ratio = seconds[name] / seconds["styletwins"]
            click.echo(f"| {name} | {effort} | {reached} | {seconds[name]:.2f} | {ratio:.1f} |")


def _taste_runs(split: Split, threads: int) -> Iterable[Run]:
    """The peers' tuning is not timed; our model's own calibration and tuning are."""
    dataset, default = training_set(split.past), TasteSettings()
    features = [np.zeros((n, 0), np.float32) for n in (dataset.n_items, dataset.n_users)]
    for sweeps in range(1, default.sweeps + 1):
        for touch_rank in (default.touch_rank // part for part in (12, 6, 3, 1)):
            taste = TasteSettings(sweeps=sweeps, touch_rank=touch_rank, threads=threads)
            snapshot = train(dataset, TrainingSettings(taste=taste, lists=False))
            yield Run(
                f"{sweeps} sweeps, touch rank {touch_rank}",
                _rmse(Served(snapshot, split.past.dataset), split),
                partial(
                    fit_taste, dataset.events, dataset.starts, dataset.scales, *features, taste
                ),
            )


def _cmfrec_runs(split: Split, settings: dict[str, float], threads: int) -> Iterable[Run]:
    for niter, k in _least_first((2, 3, 4, 5, 6, 8, 10, 15), settings["k"]):
        model = Cmfrec(split.past.dataset, **settings | {"k": k}, niter=niter, threads=threads)
        yield Run(f"{niter} iterations, {k} factors", _rmse(model, split), model.fit)


def _surprise_runs(split: Split, settings: dict[str, float]) -> Iterable[Run]:
    passes = [round(share * settings["n_epochs"]) for share in (0.5, 0.75, 1)]
    for epochs, k in _least_first(passes, settings["n_factors"]):
        model = SurpriseSvd(split.past.dataset, **settings | {"n_epochs": epochs, "n_factors": k})
        yield Run(f"{epochs} epochs, {k} factors", _rmse(model, split), model.fit)


def _least_first(passes: Iterable[int], factors: int) -> list[tuple[int, int]]:
    """Like our model, a peer may save time with fewer passes or a smaller model."""
    return sorted(product(passes, (factors // 2, factors)), key=prod)


def _first_to_reach(target: float, runs: Iterable[Run]) -> Run:
    """The least effort that reaches the target, or else the best run."""
    missed = []
    for run in runs:
        if run.rmse <= target:
            return run
        missed.append(run)
    return min(missed, key=lambda run: run.rmse)


def _rmse(model: Model, split: Split) -> float:
    tally = Tally()
    judge_holdout(model, split, 0, tally)
    return tally.estimates()["rmse"].value


def _seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


if __name__ == "__main__":
    main()
