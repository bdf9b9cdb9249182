"""CSV and its kin. polars parses blocks of plain lines; the csv module takes all others."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

import polars as pl

from styletwins.domain.errors import InvalidInputError
from styletwins.files.headers import EVENTS, Vocabulary
from styletwins.files.layout import SAMPLE_ROWS, Layout, find_layout
from styletwins.files.options import ReadOptions
from styletwins.files.source import Source, read_block, read_line
from styletwins.files.table import Row, Table, check_width, chunk_of, without_blanks

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "|", "::": "::", " ": "spaces"}
_UNDECODED = re.compile("[\ud800-\udfff]")
_SAMPLE_SIZE = 1 << 18
_MAX_CELL_LENGTH = 1 << 24


def open_delimited(source: Source, vocabulary: Vocabulary, options: ReadOptions) -> Table:
    csv.field_size_limit(_MAX_CELL_LENGTH)
    with source.open_text() as text:
        sample = text.read(_SAMPLE_SIZE) + read_line(text)
    lines = list(islice(io.StringIO(sample, newline=""), 20 * SAMPLE_ROWS))
    layouts: dict[str, Layout] = {}
    for mark in _SEPARATORS:
        if mark == "," or mark in sample:
            rows = list(islice(_rows(lines, io.StringIO(), mark, 1), SAMPLE_ROWS))
            # Spaces also divide words, so they count only where they divide every event alike.
            widths = {len(row.cells) for row in rows if row.cells}
            if mark == " " and (vocabulary is not EVENTS or len(widths) > 1):
                continue
            if found := find_layout(rows, vocabulary, options, bare=mark == "::"):
                layouts[mark] = found
    if not layouts:
        raise InvalidInputError("is empty")
    separator = max(layouts, key=lambda mark: layouts[mark].fit)
    layout = layouts[separator]
    check_width(len(layout.names))

    def read() -> Iterator[pl.DataFrame]:
        with source.open_text() as text:
            line = 1
            while line < layout.first_line:
                read_line(text)
                line += 1
            while block := read_block(text):
                chunk = _plain_chunk(block, separator, len(layout.names), line)
                if chunk is None:
                    lines = list(io.StringIO(block, newline=""))
                    chunk = chunk_of(_rows(lines, text, separator, line), len(layout.names))
                    line += len(lines)
                else:
                    line += chunk.height
                source.report_position()
                yield layout.data_rows(chunk)

    notes = [f"format: text in {source.encoding}, separated by {_SEPARATORS[separator]}"]
    decimal_comma = None if separator == ";" else False
    return Table(layout.names, read, notes + layout.notes, decimal_comma=decimal_comma)


def _plain_chunk(block: str, separator: str, width: int, first_line: int) -> pl.DataFrame | None:
    """Parse a block in which each line is a well-formed row; return None for any other."""
    has_quotes = separator != "::" and '"' in block
    if separator == " " or (has_quotes and not _quotes_are_regular(block, separator)):
        return None
    if "\r" in block and block.count("\r") != block.count("\r\n"):
        return None
    if separator == "::":
        if "\x1f" in block:
            return None
        block, separator = block.replace("::", "\x1f"), "\x1f"
    header = separator.join(map(str, range(width)))
    try:
        frame = pl.read_csv(
            f"{header}\n{block}".encode(),
            separator=separator,
            quote_char='"' if has_quotes else None,
            infer_schema=False,
        )
    except (pl.exceptions.PolarsError, UnicodeError):
        return None
    if has_quotes or not block.isascii() or any(pad in block for pad in " \t\0\v\f"):
        frame = without_blanks(frame)
    line = pl.int_range(first_line, first_line + frame.height)
    return frame.with_columns(line=line, problem=pl.lit(None, pl.String))


def _quotes_are_regular(block: str, separator: str) -> bool:
    """Whether quotes only enclose whole cells on one line, where all parsers agree."""
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{separator}]*)'
    pattern = rf"^(?:{cell}(?:[{separator}\n]|\r\n))*{cell}$"
    return pl.Series([block]).str.contains(pattern).item()


def _rows(lines: list[str], rest: TextIO, separator: str, first_line: int) -> Iterator[Row]:
    """Parse `lines`, extending the list from `rest` while a quoted cell runs on."""
    position = 0

    def feed() -> Iterator[str]:
        nonlocal position
        while position < len(lines) or (more := read_line(rest)):
            if position == len(lines):
                lines.append(more)
            position += 1
            yield lines[position - 1]

    def parser() -> Iterator[list[str]]:
        if separator == "::":
            return (line.rstrip("\r\n").split("::") for line in feed())
        return csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)

    records = parser()
    while position < len(lines):
        start, problem = position, None
        try:
            cells = next(records)
        except csv.Error:
            # Only this line is at fault, so read on from the next one.
            position, records = start + 1, parser()
            cells, problem = _loose_cells(lines[start].rstrip("\r\n"), separator)
        if not "".join(cells).isascii() and any(map(_UNDECODED.search, cells)):
            cells = [_UNDECODED.sub("\ufffd", cell) for cell in cells]
            problem = "has bytes that do not fit the file's encoding; see --encoding"
        yield Row(first_line + start, cells, problem)


def _loose_cells(line: str, separator: str) -> tuple[list[str], str | None]:
    """Split a line that breaks the rules of quoting."""
    if line.count('"') % 2:
        return line.split(separator), "has a quote that is never closed"
    # Either a quoted cell has spaces after it, or the quotes are words' own: "Skinny" jeans.
    line = re.sub(rf'" +(?=[{separator}]|$)', '"', line)
    try:
        return next(
            csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
        ), None
    except csv.Error:
        return [_unquoted(cell) for cell in line.split(separator)], None


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if re.fullmatch('".*"', cell) else cell
