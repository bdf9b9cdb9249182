"""marshmallow fields built on the domain's parsers."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar

from marshmallow import ValidationError, fields

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.domain.events import KIND_NAMES, MAX_COUNT, parse_count, parse_kind
from styletwins.domain.filters import parse_condition
from styletwins.domain.ids import MAX_ID_LENGTH, are_ids, parse_id
from styletwins.domain.scales import parse_scale
from styletwins.domain.times import parse_time

MAX_ATTRIBUTES = 500
MAX_VALUES = 1000
MAX_TEXT_LENGTH = 100_000
MAX_PROBLEMS = 20
_MAX_FIELDS = 100
_DIGITS = re.compile("-?[0-9]{1,18}")
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_text(value: object) -> str:
    if not isinstance(value, str):
        raise InvalidInputError(f"must be text, not {quoted(value)}")
    if len(value) > MAX_TEXT_LENGTH:
        raise InvalidInputError(f"must have at most {MAX_TEXT_LENGTH:,} characters")
    if not value.isascii() and _SURROGATE.search(value):
        raise InvalidInputError("is not valid UTF-8")
    return value


def parse_number(value: object) -> float:
    if type(value) is int and abs(value) < 2**63:
        return value
    if type(value) is float and math.isfinite(value):
        return value
    raise InvalidInputError(f"must be a finite number, not {quoted(value)}")


def parse_whole(value: object) -> int:
    """Read a JSON number with no fraction, or its digits as a query gives them."""
    if isinstance(value, str) and _DIGITS.fullmatch(value):
        return int(value)
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise InvalidInputError(f"must be a whole number, not {quoted(value)}")


def parse_attributes(value: object) -> dict[str, Any]:
    """Check names against text, numbers, booleans or lists of them. None removes a name."""
    if not isinstance(value, dict) or len(value) > MAX_ATTRIBUTES:
        raise InvalidInputError(f"must be an object of at most {MAX_ATTRIBUTES} names")
    for name, entry in value.items():
        try:
            parse_id(name)
            if entry is not None:
                _check_scalars(entry if isinstance(entry, list) else [entry])
        except InvalidInputError as error:
            raise InvalidInputError(f"{quoted(name)} {error.message}") from None
    return value


def _check_scalars(values: list[object]) -> None:
    if len(values) > MAX_VALUES:
        raise InvalidInputError(f"must have at most {MAX_VALUES:,} values")
    for value in values:
        if isinstance(value, str):
            parse_text(value)
        elif not isinstance(value, int | float):
            raise InvalidInputError("must be text, a number, a boolean or a flat list of them")
        elif not isinstance(value, bool):
            parse_number(value)


def check_width(value: object) -> None:
    """marshmallow would make an error of each unknown field, however many there are."""
    if isinstance(value, dict) and len(value) > _MAX_FIELDS:
        raise ValidationError(f"has {len(value):,} fields, most of them unknown")


class Parsed(fields.Field[Any]):
    """A field that `parse` reads and `json_schema` describes."""

    parse: ClassVar[Callable[[object], Any]]
    json_schema: ClassVar[dict[str, Any]]
    keeps_ids: ClassVar[bool]  # `parse` returns a valid id unchanged

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> Any:
        try:
            return type(self).parse(value)
        except InvalidInputError as error:
            raise ValidationError(error.message) from None


def parsed_by(
    name: str, parse: Callable[[object], Any], keeps_ids: bool = False, **json_schema: Any
) -> type[Parsed]:
    members = {"parse": parse, "keeps_ids": keeps_ids, "json_schema": json_schema}
    return type(name, (Parsed,), members)


Id = parsed_by(
    "Id", parse_id, keeps_ids=True, type=["string", "integer"], minLength=1, maxLength=MAX_ID_LENGTH
)
Text = parsed_by("Text", parse_text, type="string", maxLength=MAX_TEXT_LENGTH)
Number = parsed_by("Number", parse_number, type="number")
Whole = parsed_by("Whole", parse_whole, type="integer")
Count = parsed_by("Count", parse_count, type="integer", minimum=1, maximum=MAX_COUNT)
EventType = parsed_by("EventType", parse_kind, type="string", enum=KIND_NAMES)
Time = parsed_by("Time", parse_time, type=["string", "number"], examples=["2026-09-01T10:00:00Z"])
ScaleText = parsed_by("ScaleText", parse_scale, type="string", examples=["1..5", "0.5..5/0.5"])
Where = parsed_by("Where", parse_condition, type="string", examples=["price<=100"])
AttributeMap = parsed_by(
    "AttributeMap", parse_attributes, type="object", maxProperties=MAX_ATTRIBUTES
)


class Bounded(fields.List[Any]):
    """A list whose length is checked before its entries are. With `alone`, one entry will do."""

    def __init__(
        self, inner: fields.Field[Any], limit: int, alone: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(inner, **kwargs)
        self.limit = limit
        self._alone = alone

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> Any:
        if not isinstance(value, list):
            if not self._alone:
                raise ValidationError("must be a list")
            value = [value]
        if len(value) > self.limit:
            raise ValidationError(f"must have at most {self.limit:,} entries, not {len(value):,}")
        if isinstance(self.inner, Parsed) and not self.inner.validators:
            if self.inner.keeps_ids and are_ids(value):
                return value
            # The loop below is several times slower; it is left to say which entry is wrong.
            with suppress(InvalidInputError, ValidationError):
                return list(map(type(self.inner).parse, value))
        entries, problems = [], {}
        for position, entry in enumerate(value):
            try:
                check_width(entry)
                entries.append(self.inner.deserialize(entry, **kwargs))
            except ValidationError as error:
                problems[position] = error.messages
                if len(problems) == MAX_PROBLEMS:
                    break
        if problems:
            raise ValidationError(problems)
        return entries
