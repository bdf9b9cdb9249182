"""Extra columns as attributes. The whole column decides whether it holds numbers, lists or text."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

import orjson
import polars as pl

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.files.cells import LOST_VALUE, clean_text, means_nothing
from styletwins.files.lists import split_list
from styletwins.files.numbers import read_number
from styletwins.files.table import Table

_CODE_NAME = re.compile(
    r"(^|_)(zip|zip_?code|post_?code|postal|plz|phone|barcode|ean|gtin|upc|isbn)"
)
_LIST_NAME = re.compile(r"sizes|colou?rs|materials|interests|tags")
_LEADING_ZERO = re.compile(r"0[0-9]+")
_BOOLEANS = {"true": True, "false": False}
_SAMPLE = 1000
_REMEMBERED = 4096


class Attribute(NamedTuple):
    name: str
    position: int
    kind: str
    read: Callable[[str], Any]  # of a cell; None where it holds nothing


def attribute_name(header: str) -> str:
    """`Fabric Weight` becomes `fabric_weight`, which a `where` condition can name."""
    return re.sub(r"[\s<>=!\x00-\x1f]+", "_", header.lower()).strip("_")


def survey_attributes(
    table: Table, rows: pl.DataFrame, names: Mapping[int, str], decimal_comma: bool | None
) -> list[Attribute]:
    """`names` holds the attribute's name for each extra column's position."""
    if table.is_json:
        return [Attribute(name, i, "as given", orjson.loads) for i, name in names.items()]
    attributes, readings = [], {}
    for position, name in names.items():
        cells = rows[str(position)].drop_nulls().unique(maintain_order=True)
        if cells.is_empty():
            continue
        if found := _number_readings(name, cells):
            readings[position] = found
        else:
            attributes.append(Attribute(name, position, *_text_reader(name, cells)))
    shown = {mark for reading in readings.values() for mark in reading.marks}
    usual = shown.pop() if len(shown) == 1 else table.decimal_comma
    for position, (marks, unclear) in readings.items():
        mark = decimal_comma if decimal_comma is not None else marks[0] if marks else usual
        if mark is None and unclear:
            line = rows.filter(pl.col(str(position)) == unclear)["line"][0]
            raise InvalidInputError(
                f"line {line}: {quoted(unclear)} under {quoted(table.names[position])} may be a "
                "fraction or thousands; give --decimal point or --decimal comma"
            )
        read = lru_cache(_REMEMBERED)(partial(_number, bool(mark)))
        kind = "numbers with a decimal comma" if mark else "numbers"
        attributes.append(Attribute(names[position], position, kind, read))
    return sorted(attributes, key=lambda attribute: attribute.position)


class _Readings(NamedTuple):
    marks: list[bool]  # whether the decimal mark is a comma, if the column shows it
    unclear: str | None  # a cell that either mark reads, each in its own way


def _number_readings(name: str, cells: pl.Series) -> _Readings | None:
    """Return None unless the column holds quantities: a few words are allowed, codes are not."""
    if _CODE_NAME.search(name):
        return None
    numbers = words = lean = 0
    unclear = None
    for cell in cells:
        text = clean_text(cell)
        if _LEADING_ZERO.fullmatch(text) or "|" in text or words > numbers + _SAMPLE:
            return None
        with_point, with_comma = read_number(text, False), read_number(text, True)
        if with_point is None and with_comma is None:
            words += not _is_gap(text)
            continue
        numbers += 1
        if with_point is None or with_comma is None:
            lean += 1 if with_point is None else -1
        elif with_point != with_comma:
            unclear = unclear or cell
    if numbers < max(words, 1) or (_LIST_NAME.fullmatch(name) and cells.str.contains(",").any()):
        return None
    return _Readings([lean > 0] if lean else [], unclear)


def _text_reader(name: str, cells: pl.Series) -> tuple[str, Callable[[str], Any]]:
    if cells.str.contains(r"""\||^\s*\[\s*["']""").any():
        return "lists", partial(_list, "|")
    if _LIST_NAME.fullmatch(name):
        return "lists", partial(_list, ",;")
    if all(clean_text(cell).lower() in _BOOLEANS for cell in cells):
        return "true or false", lambda cell: _BOOLEANS[clean_text(cell).lower()]
    return "text", clean_text


def _list(marks: str, cell: str) -> list[Any]:
    return split_list(clean_text(cell), marks)


def _number(decimal_comma: bool, cell: str) -> Any:
    text = clean_text(cell)
    for mark in (decimal_comma, not decimal_comma):
        if (number := read_number(text, mark)) is not None:
            return number
    return None if _is_gap(text) else text


def _is_gap(text: str) -> bool:
    return means_nothing(text) or (text.startswith("#") and bool(LOST_VALUE.fullmatch(text)))
