"""Finding the header among a file's first rows."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from styletwins.files.cells import FENCE, TOTAL, clean_text
from styletwins.files.headers import EVENTS, ITEMS, Vocabulary
from styletwins.files.numbers import read_any_number
from styletwins.files.options import ReadOptions
from styletwins.files.table import Row, filled_rows

SAMPLE_ROWS = 50


class Layout(NamedTuple):
    fit: tuple[int, ...]  # the best reading of a file has the highest
    names: list[str]
    first_line: int  # of the data
    notes: list[str]

    def data_rows(self, chunk: pl.DataFrame) -> pl.DataFrame:
        """Leave out empty rows and what precedes the data; mark other rows that are not data."""
        chunk = filled_rows(chunk.filter(pl.col("line") >= self.first_line))
        repeats = pl.all_horizontal(pl.nth(i) == name for i, name in enumerate(self.names[:3]))
        problem = pl.when(repeats).then(pl.lit("repeats the header")).otherwise("problem")
        last = chunk["0"].tail(1).fill_null("").str.join().item()
        if TOTAL.match(last) or last == FENCE:
            cause = "ends a block of code" if last == FENCE else "is a row of totals"
            is_last = pl.col("line") == pl.col("line").last()
            problem = pl.when(is_last).then(pl.lit(cause)).otherwise(problem)
        return chunk.with_columns(problem=problem)


def find_layout(
    sample: Sequence[Row], vocabulary: Vocabulary, options: ReadOptions, bare: bool = False
) -> Layout | None:
    """Return None if all rows are empty. `bare` says that this form seldom has a header."""
    rows = [(line, [clean_text(cell or "") for cell in cells]) for line, cells, _ in sample]
    rows = [(line, cells) for line, cells in rows if any(cells)]
    if not rows:
        return None
    widths = [len(cells) for _, cells in rows]
    width = max(widths, key=lambda width: (widths.count(width) * (width > 1), width))
    regularity = widths.count(width) * (width > 1)

    def fit_as_header(row: tuple[int, list[str]]) -> tuple[int, int]:
        found = vocabulary.match(row[1], {} if options.columns else options.mapping)
        complete = all(field in found for field in vocabulary.required)
        # A title such as "Items" is not the header of a wider table.
        return complete and (len(row[1]) > 1 or regularity * 2 < len(rows)), len(found)

    line, names = max(rows, key=fit_as_header)
    complete, known = fit_as_header((line, names))
    if complete and known == 1:
        # One word is weak evidence: it may be a value, in or below a row that starts with an id.
        so_far = (cells for place, cells in rows if place <= line and len(cells) == len(names))
        complete = line == rows[0][0] or not any(read_any_number(cells[0]) for cells in so_far)
    first, cells = next(row for row in rows if len(row[1]) == width)
    if options.columns:
        fit = (widths.count(len(options.columns)), regularity)
        start = line + 1 if complete and known > 1 else rows[0][0]
        return Layout(fit, list(options.columns), start, [])
    if complete or known > 1:
        notes = [f"header: line {line}; the rows above it are left out"] * (line > rows[0][0])
        return Layout((2 * complete, known, regularity), names, line + 1, notes)
    rated = vocabulary is EVENTS and width in (3, 4) and read_any_number(cells[2]) is not None
    if not options.mapping and (rated or (bare and vocabulary is ITEMS and width in (2, 3))):
        names = list(vocabulary.usual_order[:width])
        note = f"header: none; taken as --columns {','.join(names)}"
        return Layout((1, 0, regularity), names, rows[0][0], [note])
    return Layout((0, 0, regularity), cells, first + 1, [])
