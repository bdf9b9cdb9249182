"""Writing events, items, users and lists. Each function returns how many it wrote."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import polars as pl
from numpy.typing import NDArray

from styletwins.domain.events import KIND_NAMES, EventTable, Kind
from styletwins.domain.records import Item, User
from styletwins.domain.scales import MAX_LEVELS
from styletwins.domain.schemas import StoredItemSchema, StoredUserSchema
from styletwins.domain.times import UNKNOWN_TIME
from styletwins.files.cells import guard
from styletwins.files.lists import join_list
from styletwins.files.writing import csv_writer, is_csv, replacing

_EVENT_COLUMNS = ("user", "item", "type", "rating", "scale", "count", "at")
_LIST_COLUMNS = ("item", "score", "title", "url", "image")
_SLICE_ROWS = 200_000


def write_events(path: Path, tables: Iterable[EventTable]) -> int:
    as_csv, written = is_csv(path), 0
    with replacing(path) as stream:
        if as_csv:
            csv_writer(stream, _EVENT_COLUMNS)
        for table in tables:
            for start in range(0, len(table.events), _SLICE_ROWS):
                part = slice(start, start + _SLICE_ROWS)
                frame = _event_cells(table, part, guard if as_csv else _json)
                stream.write((_csv_text(frame) if as_csv else _json_text(frame)).encode())
                written += frame.height
    return written


def write_items(path: Path, items: Iterable[Item]) -> int:
    return _write_records(path, items, [*StoredItemSchema().fields])


def write_users(path: Path, users: Iterable[User]) -> int:
    return _write_records(path, users, [*StoredUserSchema().fields])


def write_lists(path: Path, lists: Iterable[tuple[str, list[dict[str, Any]]]]) -> int:
    """JSON Lines has a line for each user, and CSV a row for each entry."""
    if not is_csv(path):
        return _write_records(path, ({"user": user, "items": items} for user, items in lists), [])
    written = 0
    with replacing(path) as stream:
        write = csv_writer(stream, ("user", "rank", *_LIST_COLUMNS))
        for user, entries in lists:
            written += 1
            for rank, entry in enumerate(entries, 1):
                write((user, rank, *map(entry.get, _LIST_COLUMNS)))
    return written


def _write_records(path: Path, records: Iterable[Mapping[str, Any]], columns: list[str]) -> int:
    as_csv, written = is_csv(path), 0
    with replacing(path) as stream:
        write = csv_writer(stream, columns) if as_csv else None
        for record in records:
            written += 1
            if write:
                write(_cell(record.get(name)) for name in columns)
            else:
                stream.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
    return written


def _cell(value: Any) -> str | None:
    if isinstance(value, list):
        return join_list(value)
    return value if value is None or isinstance(value, str) else _json(value)


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()


def _event_cells(table: EventTable, part: slice, render: Callable[[str], str]) -> pl.DataFrame:
    """`render` turns text into a cell; it is called once for each distinct text."""
    events = table.events[part]

    def texts(rows: NDArray[np.integer], names: Sequence[Any]) -> pl.Series:
        used, codes = np.unique(rows, return_inverse=True)
        return pl.Series([render(str(names[row])) for row in used.tolist()])[codes]

    is_rating = pl.Series(events["kind"] == Kind.RATING)
    ratings = [str(s.rating_of(level)) for s in table.scales for level in range(MAX_LEVELS)]
    rating = scale = pl.Series([None], dtype=pl.String)
    if is_rating.any():
        rating = pl.Series(ratings)[events["scale"].astype(np.int64) * MAX_LEVELS + events["level"]]
        scale = texts(events["scale"], table.scales)
    at, count = pl.Series(events["at"]), pl.Series(events["count"])
    return pl.select(
        user=texts(table.owners[part], table.user_ids),
        item=texts(events["item"], table.item_ids),
        type=texts(events["kind"], KIND_NAMES),
        rating=pl.when(is_rating).then(rating),
        scale=pl.when(is_rating).then(scale),
        count=pl.when(count != 1).then(count),
        at=pl.when(at != UNKNOWN_TIME).then(
            at.cast(pl.Datetime("ms")).dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
        ),
    )


def _csv_text(frame: pl.DataFrame) -> str:
    has_dividers = pl.any_horizontal(pl.col("user", "item").str.contains("[; ]")).any()
    return frame.write_csv(
        include_header=False,
        line_terminator="\r\n",
        quote_style="non_numeric" if frame.select(has_dividers).item() else "necessary",
    )


def _json_text(frame: pl.DataFrame) -> str:
    frame = frame.with_columns(at=pl.format('"{}"', "at"))
    members = [pl.format(f'"{name}":{{}}', name) for name in frame.columns]
    line = "{" + pl.concat_str(members, separator=",", ignore_nulls=True) + "}\n"
    return frame.select(line.str.join()).item()
