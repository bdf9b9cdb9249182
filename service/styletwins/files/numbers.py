"""Numbers as people write them."""

import math
import re
import unicodedata

_CURRENCY = re.compile(r"^(?:[$€£¥₹]|USD|EUR|GBP|CHF) ?| ?(?:[$€£¥₹]|USD|EUR|GBP|CHF)$")
_EXACT_DIGITS = 15


def _written(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d+"
    pattern = rf"([-+]?(?:{whole})?)(?:{decimal}(\d+))?([eE][-+]?\d{{1,3}})?"
    return re.compile(pattern, re.ASCII)


_WITH_POINT, _WITH_COMMA = _written(r"\.", ","), _written(",", ".")


def read_number(text: str, decimal_comma: bool) -> int | float | None:
    """Return what `1,234.5`, or with a decimal comma `1.234,5`, stands for; else None."""
    text = _CURRENCY.sub("", unicodedata.normalize("NFKC", text)).replace("−", "-")
    match = (_WITH_COMMA if decimal_comma else _WITH_POINT).fullmatch(text)
    if not match:
        return None
    whole = re.sub(r"[^-\d]", "", match[1])
    digits = whole.lstrip("-")
    if not (digits or match[2]) or len(digits) > _EXACT_DIGITS:
        return None
    number = float(f"{whole}.{match[2] or 0}{match[3] or ''}")
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def read_any_number(text: str) -> int | float | None:
    """Read a number with either decimal mark, where no thousands are to be expected."""
    return read_number(text, decimal_comma="," in text)
