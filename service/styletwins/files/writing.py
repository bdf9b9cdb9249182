"""Writing a file whole or not at all."""

import csv
import gzip
import io
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from styletwins.domain.errors import InvalidInputError, StyleTwinsError
from styletwins.files.cells import guard


def is_csv(path: Path) -> bool:
    """Tell CSV from JSON Lines by the extension."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in (".csv", ".jsonl", ".ndjson"):
        raise InvalidInputError(f"{path}: the name must end in .csv or .jsonl, or either with .gz")
    return suffix == ".csv"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only when all is on disk."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise InvalidInputError(f"{path}: is not a regular file")
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as stream:
            try:
                if target.exists():
                    shutil.copymode(target, draft)
                if path.suffix.lower() == ".gz":
                    with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                        yield cast(BinaryIO, packed)
                else:
                    yield stream
                stream.flush()
                os.fsync(stream.fileno())
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise StyleTwinsError(f"{path}: cannot be written: {error.strerror or error}") from None


def csv_writer(stream: BinaryIO, header: Sequence[str]) -> Callable[[Iterable[object]], None]:
    """Write the header, and return what writes a row that a spreadsheet can open safely."""
    line = io.StringIO()
    # Quoted, because a spreadsheet may also divide at a semicolon and find a formula after it.
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)

    def write(cells: Iterable[object]) -> None:
        writer.writerow(guard(cell) if isinstance(cell, str) else cell for cell in cells)
        stream.write(line.getvalue().encode())
        line.seek(0)
        line.truncate()

    if all(name.isidentifier() for name in header):
        stream.write(f"{','.join(header)}\r\n".encode())
    else:
        write(header)
    return write
