"""Ids of users and items."""

import re
from typing import Any

from styletwins.domain.errors import InvalidInputError, quoted

MAX_ID_LENGTH = 256
# Surrogates are what undecodable bytes and lone \ud800 escapes turn into.
_FORBIDDEN = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def parse_id(value: object) -> str:
    """Return the id that `value` names; an integer means its decimal text."""
    if type(value) is int:
        value = str(value)
    if not isinstance(value, str):
        raise InvalidInputError(f"must be text or an integer, not {quoted(value)}")
    if not 0 < len(value) <= MAX_ID_LENGTH:
        raise InvalidInputError(f"must have 1 to {MAX_ID_LENGTH} characters, not {len(value)}")
    if _FORBIDDEN.search(value):
        raise InvalidInputError(f"{quoted(value)} holds a control character or is not UTF-8")
    return value


def are_ids(values: list[Any]) -> bool:
    """Whether all are valid ids as they stand. Many times quicker than `parse_id` on each."""
    try:
        joined = "".join(values)
    except TypeError:
        return False
    longest = max(map(len, values), default=0)
    return all(values) and longest <= MAX_ID_LENGTH and not _FORBIDDEN.search(joined)
