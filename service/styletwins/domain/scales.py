"""Rating scales. A level is a rating's place on its scale, counted from 0."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

from styletwins.domain.errors import InvalidInputError, quoted

MAX_LEVELS = 21
MAX_SCALES = 64

_NUMBER = r"(-?[0-9]{1,6}(?:\.[0-9]{1,6})?)"
_WRITTEN = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?:/{_NUMBER})?")
_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    step: float = 1.0

    @cached_property
    def levels(self) -> int:
        return round((self.high - self.low) / self.step) + 1

    @cached_property
    def liked_level(self) -> int:
        """The lowest level in the top quarter of the scale."""
        return math.ceil(0.75 * (self.levels - 1))

    def level_of(self, rating: float) -> int:
        if self.low - _TOLERANCE <= rating <= self.high + _TOLERANCE:
            place = (rating - self.low) / self.step
            if abs(place - round(place)) <= _TOLERANCE:
                return round(place)
        raise InvalidInputError(f"{quoted(rating)} is not on the scale {self}")

    def rating_of(self, level: int) -> float:
        """The rating at `level`, as an int where it is whole."""
        rating = round(self.low + level * self.step, 6)
        return int(rating) if rating == int(rating) else rating

    def __str__(self) -> str:
        span = f"{_plain(self.low)}..{_plain(self.high)}"
        return span if self.step == 1 else f"{span}/{_plain(self.step)}"


DEFAULT_SCALE = Scale(1, 5)


def parse_scale(text: object) -> Scale:
    """Read `LOW..HIGH` or `LOW..HIGH/STEP`."""
    match = _WRITTEN.fullmatch(text) if isinstance(text, str) else None
    if not match:
        raise InvalidInputError(f"{quoted(text)} is not a scale such as 1..5 or 0.5..5/0.5")
    scale = Scale(float(match[1]), float(match[2]), float(match[3] or 1))
    if scale.low >= scale.high or scale.step <= 0:
        raise InvalidInputError(f"the scale {text} must rise from LOW to HIGH by a positive STEP")
    if abs((scale.high - scale.low) / scale.step - (scale.levels - 1)) > _TOLERANCE:
        raise InvalidInputError(f"steps of {_plain(scale.step)} do not reach the top of {text}")
    if not 2 <= scale.levels <= MAX_LEVELS:
        raise InvalidInputError(f"the scale {text} must have 2 to {MAX_LEVELS} levels")
    return scale


def _plain(number: float) -> str:
    return f"{number + 0.0:.6f}".rstrip("0").rstrip(".")
