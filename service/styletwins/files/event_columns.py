"""Which columns of a file of events are read, and what its rows are if it does not say."""

from collections.abc import Sequence

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.events import KIND_NAMES, Kind
from styletwins.files.headers import EVENTS, key_of, without_skipped
from styletwins.files.options import ReadOptions
from styletwins.files.orders import STATUS_FIELDS
from styletwins.files.report import Report


def choose_columns(
    names: Sequence[str], options: ReadOptions, report: Report
) -> tuple[str, dict[str, str]]:
    """Return the type of rows that name none, and each field's column in a chunk."""
    found = EVENTS.locate(names, options)
    keys = [key_of(name) for name in without_skipped(names, options)]
    if "lineitemquantity" in keys and "name" in keys and "order" not in options.mapping:
        found["order"] = [keys.index("name")]  # as Shopify calls the order's number
    if "at" in found and keys[found["at"][0]].endswith("date"):
        clock = keys[found["at"][0]].removesuffix("date") + "time"
        found |= {"time of day": [keys.index(clock)]} if clock in keys else {}
    kind = options.kind
    if kind is None and "type" not in found and "rating" not in found:
        if "order" not in found:
            raise InvalidInputError(
                "has neither a rating nor a type column; name one with --map rating=COLUMN, "
                f"or say what its rows are with --type {'|'.join(KIND_NAMES[1:])}"
            )
        kind = Kind.PURCHASE
    kind = kind or Kind.RATING
    if "type" not in found:
        for field in ("count",) if kind is Kind.RATING else ("rating", "scale"):
            found.pop(field, None)
    if "type" in found or kind is not Kind.PURCHASE:
        for field in STATUS_FIELDS:
            found.pop(field, None)
    report.note_columns(found)
    used = {position for (position,) in found.values()}
    report.note_unused(at for at, name in enumerate(names) if name and at not in used)
    if "type" not in found:
        report.found.append(f"type: {KIND_NAMES[kind]}")
    if "at" not in found:
        report.found.append("times: none, so these count as older than any dated event")
    return KIND_NAMES[kind], {field: str(position) for field, (position,) in found.items()}
