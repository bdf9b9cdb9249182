"""Several values in one cell."""

import re
from contextlib import suppress
from typing import Any

import orjson

from styletwins.files.cells import PADDING, clean_text

_QUOTED = "'[^']*'|\"[^\"]*\""
_PYTHON_LIST = re.compile(rf"\[(?:{_QUOTED})(?:, (?:{_QUOTED}))*\]")  # as pandas writes a list


def split_list(text: str, marks: str = "|") -> list[Any]:
    """Read a JSON list as it is; divide other text at any of `marks`."""
    if text.startswith("["):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(text)
        if _PYTHON_LIST.fullmatch(text):
            return [entry[1:-1] for entry in re.findall(_QUOTED, text)]
    for mark in marks[1:]:
        text = text.replace(mark, marks[0])
    return [*dict.fromkeys(filter(None, (part.strip(PADDING) for part in text.split(marks[0]))))]


def join_list(values: list[str]) -> str:
    """Write `a|b` where that reads back the same whatever the marks, and otherwise JSON."""
    text = "|".join(values)
    is_plain = clean_text(text) == text and split_list(text, "|,;>") == values
    return text if is_plain else orjson.dumps(values).decode()
