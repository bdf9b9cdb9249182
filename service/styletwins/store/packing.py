"""Events as stored: 16 little-endian bytes each."""

import numpy as np

from styletwins.domain.events import EVENT, Events, Kind

# The low byte of `code` is the kind. The rest is the count or, for a rating, level and scale.
_STORED = np.dtype([("at", "<i8"), ("item", "<i4"), ("code", "<u4")])
_RECORD = np.dtype([("at", "<i8"), ("item", "<i4"), ("kind", "u1"), ("rest", "V3")])
EVENT_SIZE = _STORED.itemsize


def pack(events: Events) -> bytes:
    stored = np.empty(len(events), _STORED)
    stored["at"], stored["item"] = events["at"], events["item"]
    kind = events["kind"]
    rating = events["scale"].astype(np.int32) << 8 | events["level"]
    stored["code"] = np.where(kind == Kind.RATING.value, rating, events["count"]) << 8 | kind
    return stored.tobytes()


def unpack(packed: bytes) -> Events:
    stored = np.frombuffer(packed, _STORED)
    octets = np.frombuffer(packed, np.uint8).reshape(-1, EVENT_SIZE)
    events = np.zeros(len(stored), EVENT)
    events["at"], events["item"], events["kind"] = stored["at"], stored["item"], octets[:, 12]
    is_rating = events["kind"] == Kind.RATING.value
    events["level"], events["scale"] = octets[:, 13] * is_rating, octets[:, 14] * is_rating
    events["count"] = np.where(is_rating, 1, stored["code"] >> 8)
    return events


def records_of(packed: bytes) -> Events:
    """A view with `at`, `item` and `kind` alone, which is all that keeping a history needs."""
    return np.frombuffer(packed, _RECORD)
