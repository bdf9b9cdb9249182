"""One model's figures in one trial on one data set, kept on disk between runs."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.accuracy.data import Source
from benchmarks.accuracy.peers import PEERS
from benchmarks.accuracy.rows import Row
from styletwins.evaluation.methods import METHODS


@dataclass
class Results:
    folder: Path
    redo: set[str]

    def __post_init__(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)

    def of(self, source: Source, row: Row, model: str) -> dict[str, Any]:
        """`figures` by metric as (value, margin, n), a peer's `settings`, and `cpu_seconds`."""
        path = self.folder / f"{source.name}-{source.digest}-{row.name}-{row.seeds}-{model}.json"
        if model in self.redo or not path.exists():
            path.write_text(json.dumps(_measure(source, row, model)))
        return json.loads(path.read_text())


def _measure(source: Source, row: Row, model: str) -> dict[str, Any]:
    dataset, started, settings = source.dataset, time.process_time(), {}
    if model in PEERS:
        settings = PEERS[model].tune(dataset, row.trial, row.metrics[0])
        method = PEERS[model].method(settings)
    else:
        method = METHODS[model]
    figures = row.trial.run(dataset, method, row.seeds)
    return {"figures": figures, "settings": settings, "cpu_seconds": time.process_time() - started}
