"""The backup file: gzip of a title line, then records of three counted strings of bytes."""

import gzip
import os
import struct
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from styletwins.domain.errors import StyleTwinsError
from styletwins.store.store import FORMAT_VERSION, refuse_newer_format

_TITLE = b"StyleTwins backup, store format "
_LENGTHS = struct.Struct("<HHI")


class Record(NamedTuple):
    key: bytes  # without the store's prefix
    field: bytes  # of a hash; where it is empty, `value` is the whole key's DUMP
    value: bytes


def write_records(path: Path, records: Iterable[Record]) -> None:
    """Write a file that only its owner can read, and that replaces `path` only once it is whole."""
    if path.exists() and not path.is_file():
        raise StyleTwinsError(f"cannot write {path}: it is not a regular file")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "backup")
            draft.touch(0o600)
            with gzip.open(draft, "wb", compresslevel=1) as file:
                file.write(b"%s%d\n" % (_TITLE, FORMAT_VERSION))
                for record in records:
                    file.write(_LENGTHS.pack(*map(len, record)) + b"".join(record))
            with draft.open("rb") as written:
                os.fsync(written)
            draft.replace(path)
    except OSError as error:
        raise StyleTwinsError(f"cannot write {path}: {error.strerror}") from None


def read_records(path: Path) -> Iterator[Record]:
    """Damage may show only at the end, so read the file through before acting on it."""
    try:
        with gzip.open(path) as file:
            refuse_newer_format(str(path), int(file.readline(100).removeprefix(_TITLE)))
            while lengths := file.read(_LENGTHS.size):
                yield Record(*map(file.read, _LENGTHS.unpack(lengths)))
    except (gzip.BadGzipFile, EOFError, ValueError, struct.error, zlib.error):
        raise StyleTwinsError(f"{path} is damaged, or is not a StyleTwins backup") from None
