"""From a path to bytes and text."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from styletwins.domain.errors import InvalidInputError
from styletwins.files.options import ReadOptions

BLOCK_SIZE = 1 << 24
MAX_LINE_LENGTH = 1 << 24
_SAMPLE_SIZE = 1 << 20
_USUAL_ENCODINGS = [
    *("utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "cp949", "gb18030", "big5"),
    *(f"cp{page}" for page in range(1250, 1258)),
    "mac_roman",
]


class Source:
    """A file that may be gzipped, and that can be read more than once."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        if not path.is_file():
            raise InvalidInputError("is not a regular file; save a pipe's output first")
        self.path = path
        self._options = options
        self.report_position: Callable[[], None] = lambda: None

    @contextmanager
    def open_bytes(self) -> Iterator[BinaryIO]:
        try:
            with self.path.open("rb") as raw:
                size = max(self.path.stat().st_size, 1)
                self.report_position = lambda: self._options.on_progress(raw.tell() / size)
                is_gzip = raw.peek(2).startswith(b"\x1f\x8b")
                yield cast(BinaryIO, gzip.GzipFile(fileobj=raw)) if is_gzip else raw
        except (OSError, EOFError, zlib.error) as error:
            raise InvalidInputError(f"cannot be read: {error}") from None

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        """Line ends stay as they are. A byte that does not decode spoils its own row alone."""
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        with self.open_bytes() as stream:
            try:
                with io.TextIOWrapper(stream, encoding, "surrogateescape", newline="") as text:
                    yield text
            except UnicodeError as error:
                raise InvalidInputError(f"is not {encoding} ({error}); give --encoding") from None

    @cached_property
    def encoding(self) -> str:
        if self._options.encoding:
            return self._options.encoding
        with self.open_bytes() as stream:
            blocks = iter(partial(stream.read, _SAMPLE_SIZE), b"")
            telling = (block for block in blocks if not block.isascii() or b"\0" in block)
            return _encoding_of(b"".join(islice(telling, 1)))


def read_line(text: TextIO) -> str:
    line = text.readline(MAX_LINE_LENGTH)
    if len(line) == MAX_LINE_LENGTH:
        raise InvalidInputError(f"has a line of more than {MAX_LINE_LENGTH:,} characters")
    return line


def read_block(text: TextIO) -> str:
    """Return the next whole lines, or "" at the end."""
    return text.read(BLOCK_SIZE) + read_line(text)


def _encoding_of(sample: bytes) -> str:
    # A stray byte must not make a UTF-8 file pass for another encoding, garbling all of it.
    text = sample.decode(errors="replace")
    spoilt = text.count("\ufffd") - sample.count("\ufffd".encode())
    sound = len(text) - len(text.encode("ascii", "ignore")) - spoilt
    if sound >= 2 * spoilt and sample.count(0) * 10 <= len(sample):
        return "utf-8"

    from charset_normalizer import from_bytes

    if 0 not in sample:
        sample = b"\n".join(line for line in sample.splitlines() if not line.isascii())
    matches = from_bytes(sample, cp_isolation=_USUAL_ENCODINGS, threshold=0.5)
    best = matches.best()
    if best is None:
        raise InvalidInputError("is not text in a usual encoding; give --encoding if it is text")
    # A few accents fit several code pages equally well, and the Western one is the commonest.
    tied = (m for m in matches if m.chaos <= best.chaos and m.coherence >= best.coherence)
    return "cp1252" if any("cp1252" in m.could_be_from_charset for m in tied) else best.encoding
