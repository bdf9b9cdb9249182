"""python -m benchmarks.accuracy NAME=EVENTS[,ITEMS[,USERS]]..."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

import click
from threadpoolctl import threadpool_limits

from benchmarks.accuracy.data import Source
from benchmarks.accuracy.peers import PEERS
from benchmarks.accuracy.results import Results
from benchmarks.accuracy.rows import ROWS, Row
from styletwins.evaluation.methods import METHODS, OURS
from styletwins.evaluation.metrics import Estimate
from styletwins.evaluation.report import HEADINGS, format_estimate

MODELS = click.Choice([*METHODS, *PEERS])
OUR_MODELS = {OURS, "zero-priors", "mmmf"}


@click.command()
@click.argument("sources", nargs=-1, required=True, type=Source.parse)
@click.option("--row", "rows", multiple=True, type=click.Choice(ROWS), help="Default: all.")
@click.option("--model", "models", multiple=True, type=MODELS, help="Default: ours and its rivals.")
@click.option("--seeds", type=click.IntRange(1), help="Default: each row's own number.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder that keeps each result for later runs.",
)
@click.option("--redo-ours", is_flag=True, help="Measure our own models again, and no others.")
def main(
    sources: Sequence[Source],
    rows: Sequence[str],
    models: Sequence[str],
    seeds: int | None,
    cache: Path,
    redo_ours: bool,
) -> None:
    """Print Markdown tables of accuracy. Each source is NAME=EVENTS[,ITEMS[,USERS]]."""
    results = Results(cache, OUR_MODELS if redo_ours else set())
    with threadpool_limits(1):
        for row in (ROWS[name] for name in rows or ROWS):
            able = [
                name
                for name in models or (OURS, *row.rivals)
                if row.trial.tasks_of(METHODS[name] if name in METHODS else PEERS[name].method({}))
            ]
            _print_row(row._replace(seeds=seeds or row.seeds), sources, able, results)


def _print_row(row: Row, sources: Sequence[Source], models: list[str], results: Results) -> None:
    click.echo(f"\n### {row.name} (seeds: {row.seeds})\n")
    click.echo("| Data | Metric | Model | Result | Ours ÷ this | Tuned settings |")
    click.echo("|---|---|---|---|---|---|")
    ratios = defaultdict(list)
    for source in sources:
        measured = {model: results.of(source, row, model) for model in models}
        for metric in row.metrics:
            figures = {
                model: Estimate(*result["figures"][metric])
                for model, result in measured.items()
                if metric in result["figures"]
            }
            for model, figure in figures.items():
                ratio = ""
                if OURS in figures and model != OURS and min(figure.value, figures[OURS].value) > 0:
                    ratios[metric, model].append(figures[OURS].value / figure.value)
                    ratio = f"{ratios[metric, model][-1]:.3f}"
                settings = ", ".join(f"{k}={v}" for k, v in measured[model]["settings"].items())
                _print_cells(source.name, metric, model, format_estimate(figure), ratio, settings)
    for (metric, model), values in ratios.items():
        if len(values) == len(sources) > 1:
            _print_cells("geometric mean", metric, model, "", f"{geometric_mean(values):.3f}", "")


def _print_cells(data: str, metric: str, *others: str) -> None:
    click.echo(f"| {' | '.join([data, HEADINGS[metric], *others])} |")


if __name__ == "__main__":
    main()
