"""Reading a file of events."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.events import EVENT, EventTable
from styletwins.domain.scales import DEFAULT_SCALE, MAX_SCALES, Scale, parse_scale
from styletwins.domain.times import UNKNOWN_TIME
from styletwins.files.dates import TimeColumn
from styletwins.files.distinct import Parsed, parse_distinct
from styletwins.files.event_columns import choose_columns
from styletwins.files.formats import naming, open_table
from styletwins.files.gathering import Gathering, Numbering
from styletwins.files.headers import EVENTS, key_of
from styletwins.files.options import ReadOptions
from styletwins.files.orders import STATUS_FIELDS, problems_of, with_orders_filled
from styletwins.files.report import Reject, Report
from styletwins.files.scale_finder import find_scale
from styletwins.files.signals import SIGNAL_FIELDS, read_rating, read_signal

# A store rewrites a user's history once for each table that names them, so tables are large. One
# still takes less memory than training on its events will.
TABLE_ROWS = 50_000_000
_MAX_DISTINCT_RATINGS = 100_000


def read_events(path: Path, options: ReadOptions | None = None) -> "EventFile":
    """Survey the whole file, so that a problem with it is raised before any event is given."""
    with naming(path):
        return EventFile(path, options or ReadOptions())


class EventFile:
    """`report` holds the findings at once, and the counts once the events have been read."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._table = open_table(path, EVENTS, options)
        self.report = Report(self._table.names, list(self._table.notes), self._table.text)
        self._type, self._columns = choose_columns(self._table.names, options, self.report)
        written_at = path.stat().st_mtime_ns // 1_000_000
        self._times = TimeColumn(options.day_first, written_at, unix_only=self._table.is_json)
        # WooCommerce's orders give all guests the customer id 0, and tell them apart by email.
        emails = any("email" in key_of(name) for name in self._table.names)
        self._has_guests = emails and "order" in self._columns
        self._float_ids = {"user": True, "item": True}
        self._scales: dict[Scale, int] = {}
        self.rows = 0
        self._scale = self._survey(options.scale)

    def tables(self, size: float = TABLE_ROWS) -> Iterator[EventTable]:
        """Yield the usable rows in the file's order, about `size` at a time. Call it once."""
        gathering = self._gathering()
        for chunk in self._chunks():
            self._convert(chunk, gathering)
            if gathering.size >= size:
                yield gathering.table([*self._scales])
                gathering = self._gathering()
        if gathering.size:
            yield gathering.table([*self._scales])
        if self._times.future:
            self.report.found.append(
                f"future times: {self._times.future:,}, taken as the time the file was written"
            )

    def whole(self) -> EventTable:
        """Return all usable rows as one table, in place of `tables`."""
        return [*self.tables(np.inf), EventTable.of([])][0]

    def _chunks(self) -> Iterator[pl.DataFrame]:
        chunks = (chunk for chunk in self._table.chunks() if chunk.height)
        columns = self._columns
        if "order" not in columns:
            return chunks
        shared = [columns[field] for field in ("user", "at", *STATUS_FIELDS) if field in columns]
        return with_orders_filled(chunks, columns["order"], shared)

    def _survey(self, scale: Scale | None) -> Scale:
        ratings: Counter[float] = Counter()
        named: set[Scale] = set()
        for chunk in self._chunks():
            self.rows += chunk.height
            chunk = chunk.filter(pl.col("problem").is_null())
            for field in ("user", "item"):
                self._float_ids[field] &= self._table.holds_float_ids(chunk[self._columns[field]])
            if "at" in self._columns:
                self._times.survey(self._time_cells(chunk), chunk["line"])
            if "scale" in self._columns:
                for cell in chunk[self._columns["scale"]].unique().drop_nulls():
                    with suppress(InvalidInputError):
                        named.add(parse_scale(self._table.value(cell)))
                chunk = chunk.filter(pl.col(self._columns["scale"]).is_null())
            if "rating" in self._columns and len(ratings) < _MAX_DISTINCT_RATINGS:
                for cell, count in (
                    chunk[self._columns["rating"]].drop_nulls().value_counts().rows()
                ):
                    if type(rating := read_rating(self._table.value(cell))) in (int, float):
                        ratings[rating] += count
        self.report.found += self._times.settle()
        if ratings:
            origin = "as given" if scale else "from the ratings; --scale sets another"
            scale = scale or find_scale(ratings)
            named.add(scale)
            self.report.found.append(f"scale: {scale} ({origin})")
        if len(named) > MAX_SCALES:
            raise InvalidInputError(f"has {len(named)} scales; a store holds at most {MAX_SCALES}")
        return scale or DEFAULT_SCALE

    def _time_cells(self, chunk: pl.DataFrame) -> pl.Series:
        cells = chunk[self._columns["at"]]
        if self._table.is_json:
            return cells.str.strip_chars('"')
        if "time of day" in self._columns:
            clock = chunk[self._columns["time of day"]].str.extract(r"^\s*(\d\d?:\d\d.*)")
            return (cells + " " + clock).fill_null(cells)
        return cells

    def _convert(self, chunk: pl.DataFrame, gathering: Gathering) -> None:
        users = gathering.users.rows_of(chunk[self._columns["user"]])
        items = gathering.items.rows_of(chunk[self._columns["item"]])
        signals = self._signals(chunk)
        parts = [users, items, signals]
        events = signals.values
        events["item"] = items.values
        if "at" in self._columns:
            parts.append(self._times.parse(self._time_cells(chunk)))
            events["at"] = parts[-1].values
        causes = problems_of(chunk, self._columns)
        for part in parts:
            causes = causes if part.causes is None else causes.fill_null(part.causes)
        owners = users.values
        if causes.count():
            rejects = chunk.with_columns(problem=causes).drop_nulls("problem")
            for *cells, line, cause in rejects.iter_rows():
                self.report.reject(Reject(line, cause, cells))
            usable = causes.is_null().to_numpy()
            events, owners = events.compress(usable), owners[usable]
        self.report.used += len(events)
        gathering.add(events, owners)

    def _gathering(self) -> Gathering:
        item_in = partial(self._table.id_in, as_float=self._float_ids["item"])
        return Gathering(Numbering("user", self._user_in), Numbering("item", item_in))

    def _user_in(self, cell: str | None) -> str:
        if self._has_guests and cell == "0":
            raise InvalidInputError("0 stands for any guest; --map user=COLUMN can use emails")
        return self._table.id_in(cell, self._float_ids["user"])

    def _signals(self, chunk: pl.DataFrame) -> Parsed:
        """Events that lack only their item and time."""
        fields = [field for field in SIGNAL_FIELDS if field in self._columns]

        def parse(*cells: Any) -> tuple[int, ...]:
            given = zip(fields, cells, strict=False)
            values = {field: self._table.value(cell) for field, cell in given if cell is not None}
            event = read_signal(values, self._type, str(self._scale))
            scale = self._scales.setdefault(event.scale, len(self._scales)) if event.scale else 0
            return UNKNOWN_TIME, 0, event.times, event.kind, scale, event.level

        # With none of these columns, every row says the same.
        columns = chunk.select([self._columns[field] for field in fields] or "problem")
        return parse_distinct(columns, parse, blank=np.zeros((), EVENT).item(), dtype=EVENT)
