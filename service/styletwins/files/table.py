"""Any file as named columns of text, read a chunk at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson
import polars as pl

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.ids import parse_id
from styletwins.files.cells import FLOAT_ID, LOST_VALUE, PADDING, clean

MAX_COLUMNS = 2000
_CACHE_BYTES = 1 << 28


class Row(NamedTuple):
    line: int
    cells: Sequence[str | None]
    problem: str | None = None


@dataclass
class Table:
    """A chunk has the columns "0", "1", ..., with null for blank, and "line" and "problem"."""

    names: list[str]
    read: Callable[[], Iterator[pl.DataFrame]]
    notes: list[str]  # what was found about the file's form
    is_json: bool = False  # then each cell is JSON text, whose value stands as it is
    decimal_comma: bool | None = False  # None where the form does not tell
    _cache: list[pl.DataFrame] | None = field(default=None, init=False)

    def chunks(self) -> Iterator[pl.DataFrame]:
        """A small file is parsed once, a large one at each call."""
        if self._cache is not None:
            yield from self._cache
            return
        kept, size = [], 0.0
        for chunk in self.read():
            size += chunk.estimated_size() + 16 * chunk.height * chunk.width
            kept.append(chunk)
            if size > _CACHE_BYTES:
                kept.clear()
            yield chunk
        if size <= _CACHE_BYTES:
            self._cache = kept

    def value(self, cell: str) -> Any:
        return orjson.loads(cell) if self.is_json else clean(cell)

    def text(self, cell: str) -> str:
        return str(self.value(cell)) if cell.startswith('"') or not self.is_json else cell

    def holds_float_ids(self, column: pl.Series) -> bool:
        """Whether all are like `12.0`, as a data frame writes integers that have gaps."""
        pattern = f"^{FLOAT_ID}$"
        return not self.is_json and all(
            part.str.contains(pattern).all() for part in (column.head(1), column)
        )

    def id_in(self, cell: str | None, as_float: bool = False) -> str:
        if cell is None:
            raise InvalidInputError("is blank")
        if not self.is_json and LOST_VALUE.fullmatch(cell):
            raise InvalidInputError(f"{cell} is what a program left of a lost id")
        return parse_id(self.value(cell.removesuffix(".0") if as_float else cell))


def chunk_of(rows: Iterable[Row], width: int) -> pl.DataFrame:
    """Pad short rows, and mark as a problem what a chunk cannot hold."""
    lines, problems, records = [], [], []
    for line, cells, problem in rows:
        if len(cells) != width:
            if not problem and any(cell and cell.strip(PADDING) for cell in cells[width:]):
                problem = f"has {len(cells)} cells, not {width}; is a separator left unquoted?"
                cells = [*cells[: width - 1], " | ".join(filter(None, cells[width - 1 :]))]
            cells = [*cells, *[None] * width][:width]
        lines.append(line)
        problems.append(problem)
        records.append(cells)
    columns = zip(*records, strict=True) if records else [()] * width
    frame = pl.DataFrame([pl.Series(str(i), cells, pl.String) for i, cells in enumerate(columns)])
    return without_blanks(frame).with_columns(
        line=pl.Series(lines, dtype=pl.Int64), problem=pl.Series(problems, dtype=pl.String)
    )


def without_blanks(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(pl.when(pl.all().str.strip_chars(PADDING) != "").then(pl.all()))


def filled_rows(chunk: pl.DataFrame) -> pl.DataFrame:
    return chunk.filter(pl.any_horizontal(pl.exclude("line").is_not_null()))


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise InvalidInputError(f"has more than {MAX_COLUMNS:,} columns")
