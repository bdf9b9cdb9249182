"""The file of rejected rows, which can be mended and imported in its turn."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from styletwins.files.report import REJECT_COLUMNS, Reject, Report
from styletwins.files.writing import csv_writer, replacing


@contextmanager
def writing_rejects(path: Path, report: Report) -> Iterator[None]:
    """Write each row that `report` is told of as CSV: its line, the cause, and its cells."""
    with replacing(path) as stream:
        write = csv_writer(stream, [*REJECT_COLUMNS, *report.names])

        def on_reject(reject: Reject) -> None:
            cells = (cell and report.shown(cell) for cell in reject.cells)
            write((reject.line, reject.cause, *cells))

        report.on_reject = on_reject
        yield
