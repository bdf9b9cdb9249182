"""The options of every command that reads a user's file."""

import codecs
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.domain.events import KIND_NAMES, parse_kind
from styletwins.domain.scales import Scale, parse_scale
from styletwins.files.options import ReadOptions


def _scale(text: str) -> Scale:
    try:
        return parse_scale(text)
    except InvalidInputError as error:
        raise click.BadParameter(error.message) from None


def _pair(text: str) -> tuple[str, str]:
    field, equals, column = text.partition("=")
    if not equals:
        raise click.BadParameter(f"{quoted(text)} is not FIELD=COLUMN, such as user=Email")
    return field.strip().lower(), column.strip()


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise click.BadParameter(f"{quoted(name)} is not a text encoding") from None
    return codecs.lookup(name).name


_OPTIONS = [
    click.option(
        "--scale",
        type=_scale,
        metavar="LOW..HIGH[/STEP]",
        help="The scale of ratings that name none.  [default: found from the ratings]",
    ),
    click.option(
        "--type",
        "kind",
        type=click.Choice(KIND_NAMES, case_sensitive=False),
        help="The type of events that name none.",
    ),
    click.option(
        "--map",
        "pairs",
        type=_pair,
        multiple=True,
        metavar="FIELD=COLUMN",
        help="Name a field's column, as user=Email; FIELD= reads it from none. Repeatable.",
    ),
    click.option(
        "--columns",
        metavar="NAME,...",
        help="The columns of a file with no header, as user,item,rating,at; - skips one.",
    ),
    click.option(
        "--skip", "skipped", multiple=True, metavar="COLUMN", help="Leave a column out. Repeatable."
    ),
    click.option(
        "--dates",
        type=click.Choice(["day-first", "month-first"]),
        help="How to read 01/02/2026.  [default: found from the column]",
    ),
    click.option(
        "--decimal",
        type=click.Choice(["point", "comma"]),
        help="How to read an attribute such as 1.234.  [default: found from the file]",
    ),
    click.option("--encoding", type=_encoding, metavar="NAME", help="Such as cp1250."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
]


def file_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which gets them as one argument, `options: ReadOptions`."""

    @wraps(function)
    def with_options(**given: Any) -> None:
        kind, columns, dates, decimal = map(given.pop, ("kind", "columns", "dates", "decimal"))
        options = ReadOptions(
            scale=given.pop("scale"),
            kind=parse_kind(kind) if kind else None,
            mapping=dict(given.pop("pairs")),
            columns=tuple(name.strip() for name in columns.split(",")) if columns else (),
            skipped=given.pop("skipped"),
            day_first=dates == "day-first" if dates else None,
            decimal_comma=decimal == "comma" if decimal else None,
            encoding=given.pop("encoding"),
            sheet=given.pop("sheet"),
        )
        function(options=options, **given)

    decorated: Callable[..., None] = with_options
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
