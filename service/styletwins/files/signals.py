"""What a row says about a user and an item: its type, rating, scale and count."""

from collections.abc import Mapping
from typing import Any

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.domain.events import KIND_NAMES, Event
from styletwins.domain.schemas import EventSchema, load
from styletwins.files.cells import means_nothing
from styletwins.files.headers import key_of
from styletwins.files.numbers import read_any_number, read_number

SIGNAL_FIELDS = ("type", "rating", "scale", "count")
_SCHEMA = EventSchema()
_TYPE_SPELLINGS = {
    "rating": "rate rated review",
    "bookmark": "bookmarked wishlist addtowishlist favorite favourite save saved",
    "cart": "addtocart addedtocart basket addtobasket",
    "purchase": "purchased order ordered buy bought transaction sale",
    "view": "viewed click clicked pageview productview viewitem",
    "dismiss": "dismissed",
    "return": "returned refund refunded",
}
_TYPES = {word: name for name, words in _TYPE_SPELLINGS.items() for word in (name, *words.split())}


def read_rating(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    number = read_any_number(value.removesuffix("stars").removesuffix("star").strip())
    return value if number is None else number


def read_signal(values: Mapping[str, Any], default_type: str, default_scale: str) -> Event:
    """Validate a row's `SIGNAL_FIELDS` as the API would. The event's ids and time mean nothing."""
    given = {
        field: value
        for field, value in values.items()
        if not (isinstance(value, str) and means_nothing(value))
    }
    kind = given.get("type", "rating" if "rating" in given else default_type)
    data = {**given, "item": "-", "at": 0}
    data["type"] = _TYPES.get(key_of(kind), kind) if isinstance(kind, str) else kind
    if data["type"] not in KIND_NAMES:
        problem = f"{quoted(kind)} is not one of {', '.join(KIND_NAMES)}"
        raise InvalidInputError.of("type", f"{problem}; --map type= ignores the column")
    if "rating" in given:
        data["rating"] = read_rating(given["rating"])
    if isinstance(count := given.get("count"), str):
        readings = (read_number(count, decimal_comma) for decimal_comma in (False, True))
        data["count"] = next((number for number in readings if isinstance(number, int)), count)
    if data["type"] == "rating":
        if "rating" not in given:
            cause = f"{quoted(values['rating'])} is no number" if "rating" in values else "is blank"
            raise InvalidInputError.of("rating", cause)
        data.setdefault("scale", default_scale)
    elif "rating" not in given:
        data.pop("scale", None)
    return load(_SCHEMA, data)
