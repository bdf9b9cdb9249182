"""Reading the named fields of an item or a user from their cells."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import orjson
import polars as pl

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.files.cells import clean, clean_text
from styletwins.files.headers import key_of
from styletwins.files.lists import split_list
from styletwins.files.numbers import read_any_number
from styletwins.files.platforms import Platform, without_markup, woocommerce_list
from styletwins.files.table import Table

LIST_FIELDS = ("categories", "tags", "aliases", "merged_ids")
FLAG_FIELDS = ("available", "deleted", "discoverable")
_YES = """true t yes y on ja wahr oui vrai si active publish published enabled available instock
    preorder backorder onbackorder visible catalog search"""
_NO = """false f no n off nein falsch non faux inactive draft archived unlisted private disabled
    hidden unavailable notavailable outofstock soldout discontinued"""
_FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


def cell_reader(
    table: Table, field: str, header: str, cells: pl.Series, platform: Platform | None
) -> Callable[[str], Any]:
    """Return what turns one of `cells` into the value that the API would be sent."""
    key = key_of(header)
    if field in FLAG_FIELDS:
        return lambda cell: read_flag(table.value(cell))
    if field in ("categories", "tags") and platform is Platform.WOOCOMMERCE:
        return partial(woocommerce_list, marks="|>" if field == "categories" else "|")
    if field in LIST_FIELDS:
        return _list_reader(table, field, key, cells)
    if table.is_json:
        return orjson.loads
    if field == "attributes":
        return _attribute_object
    if key == "bodyhtml" or (field == "description" and platform):
        return without_markup
    if key == "images":
        return lambda cell: re.split(r"\||,\s+|,(?=http)", clean(cell))[0]
    return clean_text if field in ("title", "description") else clean


def read_flag(value: Any) -> Any:
    """Read yes or no in its usual spellings; a number is a stock, or WooCommerce's -1 for draft."""
    if not isinstance(value, str):
        return value > 0 if isinstance(value, int | float) else value
    number = read_any_number(value)
    flag = _FLAGS.get(key_of(value)) if number is None else number > 0
    if flag is None:
        raise InvalidInputError(f"{quoted(value)} is neither true nor false")
    return flag


def _list_reader(table: Table, field: str, key: str, cells: pl.Series) -> Callable[[str], Any]:
    # Commas divide only where bars do not, and not in a column for one value: "Bags, Small".
    marks = "|"
    if key.endswith(("s", "list")) and not cells.str.contains("|", literal=True).any():
        marks += ",;"
    if field == "categories":
        marks += ">"  # each level of Clothing > Hoodies
    tidy = clean_text if field in ("categories", "tags") else clean

    def read(cell: str) -> Any:
        value = orjson.loads(cell) if table.is_json else tidy(cell)
        if isinstance(value, str):
            return split_list(value, marks)
        return value if isinstance(value, list) else [value]

    return read


def _attribute_object(cell: str) -> Any:
    try:
        return orjson.loads(clean(cell))
    except orjson.JSONDecodeError:
        raise InvalidInputError(
            f"{quoted(cell)} is not a JSON object; --map attributes= keeps it as text"
        ) from None
