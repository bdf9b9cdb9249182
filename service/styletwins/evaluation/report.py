"""A report as a table or as JSON."""

from dataclasses import asdict
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from styletwins.evaluation.metrics import Estimate
from styletwins.evaluation.protocols import Report
from styletwins.evaluation.ratings import KNOWN_RATINGS

# In the order of the columns. The arrow shows which way is better.
HEADINGS = {
    "ndcg": "NDCG@10 ↑",
    "coverage": "Coverage ↑",
    "disliked": "Disliked ↓",
    "rmse": "RMSE ↓",
    "nmae": "NMAE ↓",
    "calibration": "Calibration error ↓",
    "twins": "Twins' agreement ↑",
    "nmae_weak": "Weak NMAE ↓",
    "nmae_strong": "Strong NMAE ↓",
    "rmse_weak": "Weak RMSE ↓",
    "rmse_strong": "Strong RMSE ↓",
} | {f"rmse_{known}": f"RMSE, {known} known ↓" for known in KNOWN_RATINGS}
COLUMNS_PER_TABLE = 3


def format_estimate(estimate: Estimate) -> str:
    margin = "" if estimate.margin is None else f" ± {estimate.margin:.4f}"
    return f"{estimate.value:.4f}{margin}"


def metrics_of(report: Report) -> list[str]:
    return [name for name in HEADINGS if any(name in row for row in report.models.values())]


def title_of(report: Report) -> str:
    data = ", ".join(f"{count:,} {name}" for name, count in report.data.items())
    return f"{report.protocol}, {report.seeds} seed{'s' * (report.seeds > 1)}: {data}"


def print_tables(report: Report) -> None:
    """Print a few columns at a time, so that they fit a terminal."""
    metrics, console = metrics_of(report), Console(markup=False, highlight=False)
    console.print(title_of(report), soft_wrap=True)
    for start in range(0, len(metrics), COLUMNS_PER_TABLE):
        shown = metrics[start : start + COLUMNS_PER_TABLE]
        table = Table("Model", *(HEADINGS[name] for name in shown), box=box.SIMPLE_HEAD)
        for model, row in report.models.items():
            cells = [format_estimate(row[name]) if name in row else "" for name in shown]
            if any(cells):
                table.add_row(model, *cells)
        console.print(table)
    for line in ["± gives the 95% interval; an arrow points the better way.", *report.notes]:
        console.print(line, soft_wrap=True)


def json_of(report: Report) -> dict[str, Any]:
    models = {
        model: {metric: estimate._asdict() for metric, estimate in row.items()}
        for model, row in report.models.items()
    }
    return asdict(report) | {"models": models}
