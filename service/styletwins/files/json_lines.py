"""JSON Lines, and one JSON list of objects."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson
import polars as pl

from styletwins.domain.errors import InvalidInputError
from styletwins.files.source import Source, read_line
from styletwins.files.table import Row, Table, check_width, chunk_of

_CHUNK_CELLS = 500_000
_PROGRESS_LINES = 50_000
_MAX_DOCUMENT_LENGTH = 1 << 28
# A list, a request's body, or an object that is spread over several lines.
_DOCUMENT = re.compile(r'\s*(\[|\{\s*"(events|items|users)"\s*:\s*\[|\{[ \t]*[\r\n])')


def open_json(source: Source, start: str) -> Table:
    """`start` is the beginning of the file's text."""
    document = _document(source) if _DOCUMENT.match(start) else None

    def entries() -> Iterator[tuple[int, Any]]:
        return _lines(source) if document is None else enumerate(document, 1)

    known: dict[str, Any] = {}
    for _, entry in entries():
        if isinstance(entry, dict):
            known |= entry
            check_width(len(known))
    names = list(known)
    if not names:
        raise InvalidInputError("holds no JSON object")

    def read() -> Iterator[pl.DataFrame]:
        rows = (_row(line, entry, names) for line, entry in entries())
        while not (
            chunk := chunk_of(islice(rows, _CHUNK_CELLS // len(names)), len(names))
        ).is_empty():
            yield chunk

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


def _lines(source: Source) -> Iterator[tuple[int, Any]]:
    """Yield each line's value, or the error that it raised."""
    with source.open_text() as text:
        for line, content in enumerate(iter(lambda: read_line(text), ""), 1):
            if line % _PROGRESS_LINES == 0:
                source.report_position()
            if content := content.strip().removesuffix(","):
                try:
                    yield line, orjson.loads(content)
                except orjson.JSONDecodeError as error:
                    error.doc = content.encode(errors="replace").decode()
                    yield line, error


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
