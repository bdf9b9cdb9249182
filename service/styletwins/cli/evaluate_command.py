"""`styletwins evaluate`. Its heavy imports wait for a run, so that `--help` stays quick."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from styletwins.cli.file_options import file_options
from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.files.options import ReadOptions

if TYPE_CHECKING:
    from styletwins.recommender.dataset import Dataset

DEFAULT_SEEDS = {"holdout": 1, "weak-strong": 10, "newcomer": 3, "replay": 1}
DEFAULT_MODELS = "styletwins,popularity,trending,biases,pearson"
CHART_SUFFIXES = (".png", ".svg", ".pdf")

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _chart_path(text: str) -> Path:
    path = Path(text)
    if path.suffix.lower() not in CHART_SUFFIXES:
        raise click.BadParameter(f"the name must end in one of {', '.join(CHART_SUFFIXES)}")
    if not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {quoted(str(path.parent))}")
    return path


@click.command("evaluate")
@click.argument("file", type=_FILE)
@click.option("--protocol", type=click.Choice(DEFAULT_SEEDS), default="holdout", show_default=True)
@click.option(
    "--models",
    multiple=True,
    default=[DEFAULT_MODELS],
    metavar="NAME,...",
    help="Any of styletwins, popularity, trending, content, biases, user-knn, item-knn, pearson, "
    "mf-cd, mf-sgd, mmmf and zero-priors; or all.",
    show_default=True,
)
@click.option(
    "--seeds",
    type=click.IntRange(1),
    help="How many splits to average.  [default: 10 for weak-strong, 3 for newcomer, else 1]",
)
@click.option("--items", type=_FILE, help="Descriptions of the items.")
@click.option("--users", type=_FILE, help="Attributes of the users.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table.")
@click.option("--plot", type=_chart_path, metavar="FILE", help="Save a chart: .png, .svg or .pdf.")
@file_options
def command(
    file: Path,
    protocol: str,
    models: tuple[str, ...],
    seeds: int | None,
    items: Path | None,
    users: Path | None,
    as_json: bool,
    plot: Path | None,
    options: ReadOptions,
) -> None:
    """Compare models on a file of events. It needs no server and stores nothing."""
    from rich.console import Console

    from styletwins.evaluation.methods import methods_named
    from styletwins.evaluation.protocols import evaluate
    from styletwins.evaluation.report import json_of, print_tables

    methods = methods_named(",".join(models).replace(",", " ").split())
    dataset = read_dataset(file, items, users, options)
    with Console(stderr=True).status("Evaluating") as status:
        report = evaluate(
            dataset,
            protocol,
            methods,
            seeds or DEFAULT_SEEDS[protocol],
            progress=lambda name: status.update(f"Evaluating {name}"),
        )
    left_out = [name for name in methods if not report.models.get(name)]
    if left_out and models != (DEFAULT_MODELS,):
        report.notes.append(f"Not measurable by {protocol} on these events: {', '.join(left_out)}.")
    if as_json:
        click.echo(json.dumps(json_of(report), indent=2))
    else:
        print_tables(report)
    if plot:
        from styletwins.evaluation.chart import save_chart

        try:
            save_chart(report, plot)
        except OSError as error:
            raise InvalidInputError(f"cannot write {plot}: {error.strerror}") from None


def read_dataset(
    events: Path,
    items: Path | None = None,
    users: Path | None = None,
    options: ReadOptions | None = None,
) -> "Dataset":
    """Read the files as `import` does, saying on stderr what was found and what was refused."""
    from styletwins.evaluation.datasets import dataset_of
    from styletwins.files.events import read_events
    from styletwins.files.records import read_items, read_users

    def whole(read: Any, path: Path, options: ReadOptions) -> Any:
        opened = read(path, options)
        content, report = opened.whole(), opened.report
        click.echo(f"{path.name}: {report.used:,} rows used, {report.rejected:,} not", err=True)
        for line in report.found + report.rejects_text():
            click.echo(f"  {line}", err=True)
        return content

    options = options or ReadOptions()
    # The other options describe the columns of the events.
    shared = ReadOptions(encoding=options.encoding, decimal_comma=options.decimal_comma)
    return dataset_of(
        whole(read_events, events, options),
        whole(read_items, items, shared) if items else (),
        whole(read_users, users, shared) if users else (),
    )
