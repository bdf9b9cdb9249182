"""JSON Lines, and one JSON list of objects."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import orjson
import polars as pl

from styletwins.domain.errors import InvalidInputError
from styletwins.files.source import Source, read_line
from styletwins.files.table import Row, Table, check_width, chunk_of

_BATCH_SIZE = 1 << 22
_BATCH_ENTRIES = 50_000
_MAX_DOCUMENT_LENGTH = 1 << 28
# A list, a request's body, or an object that is spread over several lines.
_DOCUMENT = re.compile(r'\s*(\[|\{\s*"(events|items|users)"\s*:\s*\[|\{[ \t]*[\r\n])')


class _Batch(NamedTuple):
    lines: Sequence[int]
    entries: list[Any]  # each line's value, or the error that it raised


def open_json(source: Source, start: str) -> Table:
    """`start` is the beginning of the file's text."""
    document = _document(source) if _DOCUMENT.match(start) else None

    def batches() -> Iterator[_Batch]:
        return _line_batches(source) if document is None else _list_batches(document)

    known: dict[str, None] = {}
    for batch in batches():
        objects = (entry for entry in batch.entries if type(entry) is dict)
        known |= dict.fromkeys(chain.from_iterable(objects))
        check_width(len(known))
    names = list(known)
    if not names:
        raise InvalidInputError("holds no JSON object")

    def read() -> Iterator[pl.DataFrame]:
        return (_chunk(batch, names) for batch in batches())

    form = "JSON Lines" if document is None else "a JSON list, whose entries count as lines"
    return Table(names, read, [f"format: {form}"], is_json=True)


def _document(source: Source) -> list[Any]:
    with source.open_text() as text:
        content = text.read(_MAX_DOCUMENT_LENGTH)
    if len(content) == _MAX_DOCUMENT_LENGTH:
        raise InvalidInputError("is too large for one JSON list; write one object a line")
    try:
        document = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        raise InvalidInputError(f"line {error.lineno}: is not JSON: {error.msg}") from None
    if isinstance(document, list):
        return document
    lists = [document.get(name) for name in ("events", "items", "users")]
    return next((entries for entries in lists if isinstance(entries, list)), [document])


def _list_batches(document: list[Any]) -> Iterator[_Batch]:
    for start in range(0, len(document), _BATCH_ENTRIES):
        entries = document[start : start + _BATCH_ENTRIES]
        yield _Batch(range(start + 1, start + 1 + len(entries)), entries)


def _line_batches(source: Source) -> Iterator[_Batch]:
    first = 1
    with source.open_text() as text:
        while block := text.read(_BATCH_SIZE) + read_line(text):
            lines = list(io.StringIO(block, newline=""))
            numbers: Sequence[int] = range(first, first + len(lines))
            try:
                entries = list(map(orjson.loads, lines))
            except orjson.JSONDecodeError:
                numbers = [number for number in numbers if lines[number - first].strip()]
                entries = [_entry(lines[number - first]) for number in numbers]
            first += len(lines)
            source.report_position()
            yield _Batch(numbers, entries)


def _entry(line: str) -> Any:
    line = line.strip().removesuffix(",")
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError as error:
        error.doc = line.encode(errors="replace").decode()
        return error


def _chunk(batch: _Batch, names: list[str]) -> pl.DataFrame:
    """Go column by column, which is several times faster, unless an entry is faulty."""
    if all(type(entry) is dict for entry in batch.entries):
        with suppress(orjson.JSONEncodeError):
            cells = {
                str(position): [orjson.dumps(entry.get(name)).decode() for entry in batch.entries]
                for position, name in enumerate(names)
            }
            frame = pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String)).select(
                pl.all().replace("null", None)
            )
            line = pl.Series(batch.lines, dtype=pl.Int64)
            return frame.with_columns(line=line, problem=pl.repeat(None, pl.len(), dtype=pl.String))
    return chunk_of((_row(*pair, names) for pair in zip(*batch, strict=True)), len(names))


def _row(line: int, entry: Any, names: list[str]) -> Row:
    if isinstance(entry, orjson.JSONDecodeError):
        return Row(line, [orjson.dumps(entry.doc).decode()], f"is not JSON: {entry.msg}")
    if not isinstance(entry, dict):
        return Row(line, [], "is not a JSON object")
    values = map(entry.get, names)
    try:
        return Row(line, [None if v is None else orjson.dumps(v).decode() for v in values])
    except orjson.JSONEncodeError:
        return Row(line, [], "is nested too deeply")
