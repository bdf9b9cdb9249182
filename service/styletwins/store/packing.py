"""Events as stored: 16 little-endian bytes each."""

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import EVENT, Events, Kind
from styletwins.domain.history import seen_rows

# The low byte of `code` is the kind. The rest is the count or, for a rating, level and scale.
_STORED = np.dtype([("at", "<i8"), ("item", "<i4"), ("code", "<u4")])
_HEADS = np.dtype(
    {"names": ["item", "kind"], "formats": ["<i4", "u1"], "offsets": [8, 12], "itemsize": 16}
)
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


def unpack_seen(packed: bytes) -> NDArray[np.int32]:
    """`seen_rows(unpack(packed))`, without unpacking."""
    return seen_rows(np.frombuffer(packed, _HEADS))
