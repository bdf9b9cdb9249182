"""Events, one by one and as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.domain.scales import MAX_SCALES, Scale
from styletwins.domain.times import now_ms

MAX_COUNT = 16_000_000


class Kind(IntEnum):
    """An event's `type`. The numbers are part of the stored format."""

    RATING = 0
    BOOKMARK = 1
    CART = 2
    PURCHASE = 3
    VIEW = 4
    DISMISS = 5
    RETURN = 6


KIND_NAMES = [kind.name.lower() for kind in Kind]

# `item` and `scale` are rows in lists of items and scales. `scale` and `level` are 0 unless the
# event is a rating, and a rating's `count` is 1. `at` is in Unix milliseconds.
EVENT = np.dtype(
    [
        ("at", "i8"),
        ("item", "i4"),
        ("count", "i4"),
        ("kind", "u1"),
        ("scale", "u1"),
        ("level", "u1"),
    ],
    align=True,
)
Events: TypeAlias = NDArray[np.void]
NO_EVENTS: Events = np.empty(0, EVENT)


class Event(NamedTuple):
    user: str
    item: str
    kind: Kind
    at: int | None  # None is now
    scale: Scale | None = None
    level: int = 0
    times: int = 1


@dataclass(frozen=True)
class EventTable:
    """Events of many users in order of arrival, with the names that their rows stand for."""

    events: Events
    owners: NDArray[np.int32]  # each event's row in `user_ids`
    user_ids: Sequence[str]
    item_ids: Sequence[str]
    scales: Sequence[Scale]

    @classmethod
    def of(cls, events: Sequence[Event]) -> "EventTable":
        users: dict[str, int] = {}
        items: dict[str, int] = {}
        scales: dict[Scale, int] = {}
        owners, records, now = [], [], now_ms()
        for user, item, kind, at, scale, level, times in events:
            owners.append(users.setdefault(user, len(users)))
            scale_row = scales.setdefault(scale, len(scales)) if scale else 0
            item_row = items.setdefault(item, len(items))
            records.append((now if at is None else at, item_row, times, kind, scale_row, level))
        if len(scales) > MAX_SCALES:
            raise InvalidInputError.of("scale", f"a store holds at most {MAX_SCALES} scales")
        return cls(
            np.array(records, EVENT), np.array(owners, np.int32), [*users], [*items], [*scales]
        )

    def in_rows(self, item_rows: NDArray[np.int32], scales: Sequence[Scale]) -> Events:
        """The events, with item i as `item_rows[i]` and each scale as its place in `scales`."""
        events = self.events.copy()
        events["item"] = item_rows[events["item"]]
        scale_rows = [scales.index(scale) for scale in self.scales]
        if any(scale_rows):
            is_rating = events["kind"] == Kind.RATING.value
            events["scale"] = np.array(scale_rows, np.uint8)[events["scale"]] * is_rating
        return events


def parse_kind(value: object) -> Kind:
    if value not in KIND_NAMES:
        raise InvalidInputError(f"{quoted(value)} is not one of {', '.join(KIND_NAMES)}")
    return Kind(KIND_NAMES.index(value))


def parse_count(value: object) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is not int or not 1 <= value <= MAX_COUNT:
        raise InvalidInputError(f"must be a whole number from 1 to {MAX_COUNT:,}")
    return value
