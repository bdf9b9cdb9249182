"""Descriptions of items and users, as they are stored. A field at its default is left out."""

from collections.abc import Mapping
from typing import Any, Required, TypeAlias, TypedDict

Scalar: TypeAlias = str | int | float | bool
Attributes: TypeAlias = dict[str, Scalar | list[Scalar]]


class Item(TypedDict, total=False):
    id: Required[str]
    title: str
    description: str
    categories: list[str]
    tags: list[str]
    attributes: Attributes
    url: str
    image: str
    available: bool  # default True
    group: str
    aliases: list[str]
    deleted: bool  # set by the store, and carried by exports


class User(TypedDict, total=False):
    id: Required[str]
    attributes: Attributes
    handle: str
    discoverable: bool  # default True
    merged_ids: list[str]  # set by merges, and carried by exports


_DEFAULTS = {"available": True, "discoverable": True, "deleted": False}
_FIELD_ORDER = [*dict.fromkeys([*Item.__annotations__, *User.__annotations__])]


def tidy(given: Mapping[str, Any]) -> dict[str, Any]:
    """The stored form of a validated item or user: equal descriptions give equal JSON."""
    record = {}
    for field in _FIELD_ORDER:
        value = given.get(field)
        if not value and (value is not False or field not in _DEFAULTS):
            continue
        if field == "attributes":
            value = {name: entry for name, entry in value.items() if entry is not None}
        elif isinstance(value, list):
            names_others = field in ("aliases", "merged_ids")
            value = [x for x in dict.fromkeys(value) if not (names_others and x == given["id"])]
        if value not in ([], {}, _DEFAULTS.get(field)):
            record[field] = value
    return record
