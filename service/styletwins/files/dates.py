"""A column of times, in whatever spelling."""

import re
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
import polars as pl

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.domain.times import SMALLEST_MILLISECONDS, UNKNOWN_TIME, now_ms, parse_time
from styletwins.files.cells import PADDING, means_nothing
from styletwins.files.distinct import Parsed, parse_distinct

_NUMERIC_DATE = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d\d)(?!\d),?")
_ISO_FORMATS = (
    "%Y-%m-%d %H:%M:%S UTC",
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%dT%H:%M:%S%.3fZ",
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%d",
)
_CLOCK = (
    r"(?i)([T ])([01]?[0-9]|2[0-3]):([0-5][0-9])"
    r"(?::([0-5][0-9](?:[.,][0-9]+)?))?(?:\s?([ap])m\b)?"
)
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_SERIAL_DAYS = (32_874, 73_051)  # 1990 to 2100, as a spreadsheet counts days
_SERIAL_EPOCH = 25_569
_DAY = 86_400_000


class TimeColumn:
    """`survey` every chunk and `settle` what the whole column shows; then `parse` each."""

    def __init__(self, day_first: bool | None, written_at: int, unix_only: bool) -> None:
        self._unix_only = unix_only  # or a number may also be a day's number, or 20260901
        self._day_first = day_first
        self._now = now_ms()
        # For a file, "now" is when it was written, so a second import stores the same times.
        self._written_at = min(written_at, self._now)
        self._lowest, self._highest = np.inf, -np.inf
        self._examples: dict[str, str] = {}  # the first date that shows each order, or neither
        self._parse_text = lru_cache(1 << 18)(self._read_text)
        self.future = 0

    def survey(self, cells: pl.Series, lines: pl.Series) -> None:
        numbers = cells.cast(pl.Float64, strict=False)
        positive = numbers.filter((numbers > 0) & numbers.is_finite()).to_numpy()
        self._lowest = positive.min(initial=self._lowest)
        self._highest = positive.max(initial=self._highest)
        if self._day_first is not None or numbers.null_count() == cells.null_count():
            return
        starts = cells.str.strip_chars_start(PADDING).str.head(11)
        firsts = starts.arg_unique()
        for row in firsts.filter(starts[firsts].str.contains(r"^\d\d?[./-]")):
            match = _NUMERIC_DATE.match(starts[row])
            if match and (order := _order_shown(match)):
                self._examples.setdefault(order, f"line {lines[row]}: {quoted(cells[row])}")

    def settle(self) -> list[str]:
        """Return what was found, or raise if days and months cannot be told apart."""
        examples = self._examples
        if "day" in examples and "month" in examples:
            raise InvalidInputError(
                f"{examples['day']} has the day first, but {examples['month']} the month; "
                "give --dates day-first or --dates month-first"
            )
        if [*examples] == ["either"]:
            raise InvalidInputError(
                f"{examples['either']} may have the day or the month first, and no other row "
                "tells; give --dates day-first or --dates month-first"
            )
        if examples:
            self._day_first = "month" not in examples
            return [f"dates: {'day' if self._day_first else 'month'} first"]
        return ["dates: a spreadsheet's day numbers"] if self._within(*_SERIAL_DAYS) else []

    def parse(self, cells: pl.Series) -> Parsed:
        times = self._from_numbers(cells)
        for form in _ISO_FORMATS:
            unread = cells.filter(times.is_null()).drop_nulls()
            if _from_iso(unread.head(1), form).count():
                times = times.fill_null(_from_iso(cells, form))
        values = times.fill_null(-1).to_numpy(writable=True)
        values[cells.is_null().to_numpy()] = UNKNOWN_TIME
        causes = None
        if len(left := np.flatnonzero(values < 0)):
            values[left], left_causes = self._from_text(cells[left])
            if left_causes is not None:
                causes = pl.repeat(None, len(cells), dtype=pl.String, eager=True)
                causes.scatter(left, left_causes)
        is_future = values >= self._now
        self.future += int(is_future.sum())
        values[is_future] = self._written_at
        return Parsed(values, causes)

    def _within(self, low: float, high: float) -> bool:
        return not self._unix_only and bool(low <= self._lowest <= self._highest <= high)

    def _from_numbers(self, cells: pl.Series) -> pl.Series:
        """Milliseconds, null where a cell is no number."""
        number = pl.first()
        if self._within(19_700_101, 20_991_231) or self._within(1.97e13, 2.1e13):
            digits = number.cast(pl.Int64, strict=False).cast(pl.String).str.pad_end(14, "0")
            time = digits.str.to_datetime("%Y%m%d%H%M%S", time_unit="ms", strict=False)
        elif self._within(*_SERIAL_DAYS):
            time = ((number - _SERIAL_EPOCH) * (_DAY / 1000)).round() * 1000
        elif self._within(1e14, 1e19):  # microseconds or nanoseconds
            time = (number / (1e3 if self._highest < 1e17 else 1e6)).round()
        else:
            time = pl.when(number < SMALLEST_MILLISECONDS).then(number * 1000).otherwise(number)
            time = time.round()
        numbers = cells.cast(pl.Float64, strict=False).to_frame()
        return numbers.select(time.cast(pl.Int64, strict=False)).to_series()

    def _from_text(self, cells: pl.Series) -> Parsed:
        """Parse each distinct midnight, of which there are few, and add the time of day."""
        cells = cells.str.strip_chars(PADDING)
        padded_numbers = self._from_numbers(cells).fill_null(-1).to_numpy()
        if padded_numbers.min() >= 0:
            return Parsed(padded_numbers, None)
        midnights = cells.str.replace(_CLOCK, "${1}00:00")
        times, causes = parse_distinct(midnights.to_frame(), self._parse_text)
        if causes is not None:
            # Again as they were written, for the message.
            written = pl.select(pl.when(causes.is_not_null()).then(cells))
            _, causes = parse_distinct(written, self._parse_text, field="at")
        return Parsed(times + _time_of_day(cells).to_numpy(), causes)

    def _read_text(self, text: str | None) -> int:
        if text is None or means_nothing(text):
            return UNKNOWN_TIME
        iso = text
        if match := _NUMERIC_DATE.match(text):
            day, month = (match[1], match[3]) if self._day_first else (match[3], match[1])
            year = match[4] if len(match[4]) == 4 else 1970 + (int(match[4]) - 70) % 100
            iso = f"{year}-{month:0>2}-{day:0>2}{iso[match.end() :]}"
        try:
            return parse_time(iso)
        except InvalidInputError:
            moment = _spelt_out(iso)
        if moment is None:
            raise InvalidInputError(f"{quoted(text)} is not a time such as 2026-09-01 10:00:00")
        return parse_time(moment)


def _from_iso(cells: pl.Series, form: str) -> pl.Series:
    return cells.str.to_datetime(form, time_unit="ms", strict=False, cache=False).cast(pl.Int64)


def _time_of_day(cells: pl.Series) -> pl.Series:
    """In milliseconds, and 0 where a cell has no clock."""
    hour, minute = pl.nth(1).cast(pl.Int64), pl.nth(2).cast(pl.Int64)
    second = pl.nth(3).str.replace(",", ".").cast(pl.Float64).fill_null(0)
    half = pl.nth(4).str.to_lowercase()
    is_twelve_hour = half.is_not_null() & (hour <= 12)
    hour = pl.when(is_twelve_hour).then(hour % 12 + 12 * (half == "p")).otherwise(hour)
    time = (hour * 60 + minute) * 60_000 + (second * 1000 + 1e-6).cast(pl.Int64)
    return cells.str.extract_groups(_CLOCK).struct.unnest().select(time.fill_null(0)).to_series()


def _order_shown(match: re.Match[str]) -> str | None:
    first, second = int(match[1]), int(match[3])
    if first == second or min(first, second) > 12 or max(first, second) > 31:
        return None
    if second > 12:
        return "month"
    if first > 12:
        return "day"
    return "dots" if match[2] == "." else "either"  # dots are used with the day first


def _spelt_out(text: str) -> datetime | None:
    """Read month names, twelve-hour clocks and named zones. The date must be complete."""
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> int:
        return offset if offset is not None else _ZONE_HOURS[name or "UTC"] * 3600

    # dateutil would read GMT+2 as POSIX does, two hours behind.
    text = re.sub(r"(?:GMT|UTC)(?=[-+])|\s\(.*\)$", "", text)
    try:
        moment, check = (
            parser.parse(text, default=datetime(year, month, month), tzinfos=zone)
            for year, month in ((2000, 1), (2004, 3))
        )
        return moment.astimezone(UTC) if moment == check else None
    except (ValueError, ArithmeticError, KeyError):
        return None
