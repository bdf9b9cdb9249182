"""Opening a file as a table. Its content tells the format, whatever its name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from styletwins.domain.errors import InvalidInputError
from styletwins.files.delimited import open_delimited
from styletwins.files.headers import Vocabulary
from styletwins.files.json_lines import open_json
from styletwins.files.options import ReadOptions
from styletwins.files.source import Source
from styletwins.files.table import Table

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r'\s*\[\s*[{\]]|((//|#|```).*\n)*\s*\{\s*["}]')


def open_table(path: Path, vocabulary: Vocabulary, options: ReadOptions) -> Table:
    source = Source(path, options)
    with source.open_bytes() as stream:
        is_workbook = stream.read(4) in _WORKBOOK_STARTS
    if is_workbook:
        from styletwins.files.sheets import open_workbook

        return open_workbook(source, vocabulary, options)
    with source.open_text() as text:
        start = text.read(4096)
    if not start and ".jsonl" in path.suffixes:  # what exporting nothing leaves
        return Table(list(vocabulary.usual_order), lambda: iter(()), [], is_json=True)
    if _JSON.match(start):
        return open_json(source, start)
    return open_delimited(source, vocabulary, options)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before the message of a problem with it."""
    try:
        yield
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error.message}", error.details) from None
