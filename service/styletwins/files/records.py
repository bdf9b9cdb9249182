"""Reading a file of items or users."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import polars as pl
from marshmallow import Schema

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.records import Item, User
from styletwins.domain.schemas import StoredItemSchema, StoredUserSchema, load
from styletwins.files.describing import Cells, Describer
from styletwins.files.formats import naming, open_table
from styletwins.files.grouping import group_rows
from styletwins.files.headers import ITEMS, USERS, Vocabulary
from styletwins.files.options import ReadOptions
from styletwins.files.report import Reject, Report
from styletwins.files.table import chunk_of

BATCH_SIZE = 10_000
Record = TypeVar("Record", bound=Item | User)


class Batch(NamedTuple, Generic[Record]):
    records: list[Record]
    rows: list[list[Cells]]  # behind each record


class RecordFile(Generic[Record]):
    """`report` holds the findings at once, and the counts once the records have been read."""

    def __init__(
        self, path: Path, vocabulary: Vocabulary, schema: Schema, options: ReadOptions
    ) -> None:
        table = open_table(path, vocabulary, options)
        vocabulary.locate(table.names, options)  # before a long read
        self._schema: Schema = schema
        # A product's rows may lie anywhere in the file, so its text is held whole.
        self._rows: pl.DataFrame = pl.concat([chunk_of([], len(table.names)), *table.read()])
        self.rows = self._rows.height
        self.report = Report(table.names, list(table.notes), table.text)
        sound = self._rows.filter(pl.col("problem").is_null())
        self._describer = Describer(table, sound, vocabulary, options, self.report)
        self._groups, self._unnamed = group_rows(
            table, self._rows, self._describer.columns, self._describer.variant_columns
        )

    @property
    def ids(self) -> set[str]:
        """Every id that the file names, in usable rows or not."""
        return set(self._groups)

    @property
    def unnamed(self) -> int:
        """How many rows are so broken that they might stand for any id."""
        return len(self._unnamed)

    def batches(self) -> Iterator[Batch[Record]]:
        """Yield the usable records in the file's order. Call it once."""
        unnamed = self._rows[[*self._unnamed]].iter_rows()
        for (*cells, line, _), cause in zip(unnamed, self._unnamed.values(), strict=True):
            self.report.reject(Reject(line, cause, cells))
        groups = iter(self._groups.items())
        replaced = 0
        while part := list(islice(groups, BATCH_SIZE)):
            cells_by_row = self._rows[[*chain.from_iterable(own for _, own in part)]].iter_rows()
            batch: Batch[Any] = Batch([], [])
            for id_, own in part:
                rows: list[Cells] = list(islice(cells_by_row, len(own)))
                latest = self._describer.latest(rows)
                replaced += len(rows) - len(latest)
                self.report.used += len(rows)
                try:
                    batch.records.append(load(self._schema, self._describer.describe(id_, latest)))
                    batch.rows.append(rows)
                except InvalidInputError as error:
                    self.refuse(rows, error.message)
            yield batch
        if replaced:
            self.report.found.append(f"rows replaced by a later one of the same id: {replaced:,}")

    def whole(self) -> list[Record]:
        """Return all usable records, in place of `batches`."""
        return [record for batch in self.batches() for record in batch.records]

    def refuse(self, rows: list[Cells], cause: str) -> None:
        """Reject all the rows of one record."""
        self.report.used -= len(rows)
        for *cells, line, _ in rows:
            self.report.reject(Reject(line, cause, cells))


def read_items(path: Path, options: ReadOptions | None = None) -> RecordFile[Item]:
    with naming(path):
        return RecordFile(path, ITEMS, StoredItemSchema(), options or ReadOptions())


def read_users(path: Path, options: ReadOptions | None = None) -> RecordFile[User]:
    with naming(path):
        return RecordFile(path, USERS, StoredUserSchema(), options or ReadOptions())
