"""Ids of users and items."""

import re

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
