"""Event times, kept as Unix milliseconds."""

import re
import time
from datetime import UTC, datetime, timedelta

from styletwins.domain.errors import InvalidInputError, quoted

# The time of an imported row that has none. It is older than any dated event.
UNKNOWN_TIME = 0
# As seconds this is the year 5138, as milliseconds 1973.
SMALLEST_MILLISECONDS = 1e11

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NUMBER = re.compile(r"-?[0-9]{1,20}(\.[0-9]+)?")


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def parse_time(value: object) -> int:
    """Read ISO 8601 (UTC without a zone) or Unix seconds or milliseconds; the future is now."""
    if isinstance(value, str):
        value = float(value) if _NUMBER.fullmatch(value) else _parse_iso(value)
    if isinstance(value, datetime):
        milliseconds: float = (value - _EPOCH) // timedelta(milliseconds=1)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        milliseconds = value if value >= SMALLEST_MILLISECONDS else value * 1000
    else:
        raise InvalidInputError(f"must be ISO 8601 text or a Unix time, not {quoted(value)}")
    if not milliseconds >= 0:
        raise InvalidInputError("must be a time from 1970 on")
    return round(min(milliseconds, now_ms()))


def format_time(milliseconds: int) -> str:
    moment = _EPOCH + timedelta(milliseconds=milliseconds)
    precision = "milliseconds" if milliseconds % 1000 else "seconds"
    return moment.isoformat(timespec=precision).replace("+00:00", "Z")


def _parse_iso(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise InvalidInputError(
            f"{quoted(text)} is neither ISO 8601 (2026-09-01T10:00:00Z) nor a Unix time"
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
