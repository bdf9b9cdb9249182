"""Descriptions of items and users, as they are stored. A field at its default is left out."""

from typing import Required, TypeAlias, TypedDict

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
