"""The text of one cell: tidying it on the way in, and guarding it on the way out.

`clean(guard(text)) == text` for any text, and no guarded cell starts a spreadsheet formula.
"""

import re
import string
import unicodedata

PADDING = string.whitespace + "\0\u00a0\u202f\u3000\ufeff"
# What a spreadsheet, a database or a data frame leaves where it lost a value.
LOST_VALUE = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)|\\N|\d\.\d+E\+\d\d")
FLOAT_ID = r"[0-9]+\.0"
TOTAL = re.compile(r"(?i)^\s*((grand |sub)?totals?|summe|gesamt):?\s*$")
FENCE = "```"
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_NOTHING = frozenset({"", "-", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "\\n"})


def clean(cell: str) -> str:
    """Trim a cell, unless an apostrophe marks the rest of it as literal text."""
    if cell.startswith("'"):
        body = cell.lstrip("'")
        if body.isdigit() or _is_fragile(body):
            return cell[1:]
    return cell.strip(PADDING)


def clean_text(cell: str) -> str:
    """`clean` for words rather than ids, so that words that look equal are equal."""
    text = clean(cell)
    return text if f"'{text}" == cell else _composed(text)


def guard(text: str) -> str:
    return f"'{text}" if _is_fragile(text) or clean_text(text) != text else text


def means_nothing(text: str) -> bool:
    """Whether text in place of a number or a date says that there is none."""
    return text.casefold() in _NOTHING


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def _is_fragile(text: str) -> bool:
    return (
        text.lstrip().startswith((*_FORMULA_STARTS, FENCE))
        or text != text.strip(PADDING)
        or text != _composed(text)
        or bool(LOST_VALUE.fullmatch(text) or re.fullmatch(FLOAT_ID, text) or TOTAL.match(text))
    )
