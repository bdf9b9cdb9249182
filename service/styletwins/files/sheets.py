"""Spreadsheet workbooks."""

import io
from collections.abc import Iterator
from datetime import date, time
from itertools import islice
from typing import Any

import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.files.headers import Vocabulary
from styletwins.files.layout import SAMPLE_ROWS, find_layout
from styletwins.files.options import ReadOptions
from styletwins.files.source import Source
from styletwins.files.table import Row, Table, check_width, chunk_of

_CHUNK_ROWS = 100_000


def open_workbook(source: Source, vocabulary: Vocabulary, options: ReadOptions) -> Table:
    """Read the sheet that was asked for, or else the visible one whose header fits best."""
    with source.open_bytes() as stream:
        content = io.BytesIO(stream.read())
    try:
        book = CalamineWorkbook.from_filelike(content)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if options.sheet and options.sheet not in book.sheet_names:
            raise InvalidInputError(f"has no sheet {quoted(options.sheet)} among {names}")
        wanted = [options.sheet] if options.sheet else names
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted]
    except CalamineError as error:
        raise InvalidInputError(
            f"cannot be read as a workbook ({error}); if it is a zip archive, unpack it"
        ) from None
    readings = [
        (sheet, layout)
        for sheet in sheets
        if (layout := find_layout(list(_rows(sheet, SAMPLE_ROWS)), vocabulary, options))
    ]
    if not readings:
        raise InvalidInputError("is empty")
    sheet, layout = max(readings, key=lambda reading: reading[1].fit[:2])
    check_width(len(layout.names))

    def read() -> Iterator[pl.DataFrame]:
        rows = _rows(sheet)
        while batch := list(islice(rows, _CHUNK_ROWS)):
            options.on_progress(min(batch[-1].line / sheet.height, 1))
            yield layout.data_rows(chunk_of(batch, len(layout.names)))

    others = f" of {len(readings)}; --sheet names another" if len(readings) > 1 else ""
    notes = [f"format: workbook, sheet {quoted(sheet.name)}{others}", *layout.notes]
    return Table(layout.names, read, notes)


def _rows(sheet: CalamineSheet, limit: int | None = None) -> Iterator[Row]:
    first_line = (sheet.start or (0, 0))[0] + 1
    rows: list[list[Any]] = sheet.to_python(nrows=limit, preserve_errors=True)
    for line, cells in enumerate(rows, first_line):
        yield Row(line, [_text(cell) for cell in cells])


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        # A spreadsheet keeps 15 digits, so a longer id is shown as the loss that it is.
        return f"{cell:.0f}" if abs(cell) < 1e15 else f"{cell:.14E}"
    if isinstance(cell, CellError):
        return cell.value
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
