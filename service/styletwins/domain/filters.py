"""Conditions on the items of a list."""

import re
from typing import NamedTuple

from styletwins.domain.errors import InvalidInputError, quoted

_CONDITION = re.compile(r"([^<>=!]+)(<=|>=|!=|=|<|>)(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
MAX_CONDITION_LENGTH = 500


class Condition(NamedTuple):
    attribute: str
    operator: str
    text: str
    number: float | None  # the value of `text`, where it is a number


class Filter(NamedTuple):
    categories: tuple[str, ...] = ()  # any of
    tags: tuple[str, ...] = ()  # all of
    where: tuple[Condition, ...] = ()  # all of


def as_number(text: str) -> float | None:
    return float(text) if len(text) <= 40 and _NUMBER.fullmatch(text) else None


def parse_condition(value: object) -> Condition:
    """Read `price<=100`, `sizes=M` or `brand!=Acme`."""
    if isinstance(value, str) and len(value) > MAX_CONDITION_LENGTH:
        raise InvalidInputError(f"a condition has at most {MAX_CONDITION_LENGTH} characters")
    match = _CONDITION.fullmatch(value) if isinstance(value, str) else None
    if not match or not match[1].strip() or not match[3].strip() or match[3][0] == "=":
        raise InvalidInputError(f"{quoted(value)} is not a condition such as price<=100")
    text = match[3].strip()
    condition = Condition(match[1].strip(), match[2], text, as_number(text))
    if condition.number is None and condition.operator not in ("=", "!="):
        raise InvalidInputError(f"{quoted(value)} needs a number after {condition.operator}")
    return condition
