"""A report as a chart: one panel per metric, with a point and its interval per model."""

import math
from pathlib import Path

from matplotlib.figure import Figure

from styletwins.evaluation.methods import OURS
from styletwins.evaluation.protocols import Report
from styletwins.evaluation.report import HEADINGS, metrics_of, title_of

PANELS_PER_ROW = 3


def save_chart(report: Report, path: Path) -> None:
    metrics = metrics_of(report)
    n_rows = math.ceil(len(metrics) / PANELS_PER_ROW)
    figure = Figure((12, 0.5 + n_rows * (1 + 0.25 * len(report.models))), layout="constrained")
    figure.suptitle(title_of(report))
    for place, metric in enumerate(metrics, 1):
        panel = figure.add_subplot(n_rows, min(len(metrics), PANELS_PER_ROW), place)
        rows = {model: row[metric] for model, row in report.models.items() if metric in row}
        for model, (value, margin, _) in rows.items():
            colour = "tab:red" if model == OURS else "tab:gray"
            panel.errorbar([value], [model], xerr=margin, fmt="o", color=colour, capsize=3)
        panel.set(title=HEADINGS[metric], ylim=(len(rows) - 0.5, -0.5))
        panel.locator_params(axis="x", nbins=5)
        panel.grid(axis="x", alpha=0.3)
    figure.savefig(path, dpi=120)
