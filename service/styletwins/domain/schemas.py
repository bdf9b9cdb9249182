"""The validator for events, items and users, whether they come by HTTP or from a file."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load

from styletwins.domain import fields as own
from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.domain.events import Event, Kind
from styletwins.domain.scales import DEFAULT_SCALE

MAX_ALIASES = 10_000


class EventSchema(Schema):
    user = own.Id()
    item = own.Id(required=True)
    type = own.EventType(allow_none=True)
    rating = own.Number(allow_none=True)
    scale = own.ScaleText(allow_none=True)
    count = own.Count(allow_none=True)
    at = own.Time(allow_none=True)

    @post_load
    def _to_event(self, data: dict[str, Any], **_: Any) -> Event:
        """`user` is empty where it was left out, as a token or a visitor allows."""
        user, item, kind = data.get("user", ""), data["item"], data.get("type") or Kind.RATING
        at = data.get("at")
        if kind is not Kind.RATING:
            for name in ("rating", "scale"):
                if data.get(name) is not None:
                    raise ValidationError("belongs to events of type rating only", name)
            return Event(user, item, kind, at, times=data.get("count") or 1)
        if data.get("rating") is None:
            raise ValidationError("is required, unless another type is given", "rating")
        if data.get("count") not in (None, 1):
            raise ValidationError("does not apply to a rating", "count")
        scale = data.get("scale") or DEFAULT_SCALE
        try:
            return Event(user, item, kind, at, scale, scale.level_of(data["rating"]))
        except InvalidInputError as error:
            raise ValidationError(error.message, "rating") from None


class ItemSchema(Schema):
    """None resets a field."""

    id = own.Id(required=True)
    title = own.Text(allow_none=True)
    description = own.Text(allow_none=True)
    categories = own.Bounded(own.Id(), own.MAX_VALUES, allow_none=True)
    tags = own.Bounded(own.Id(), own.MAX_VALUES, allow_none=True)
    attributes = own.AttributeMap(allow_none=True)
    url = own.Text(allow_none=True)
    image = own.Text(allow_none=True)
    available = fields.Boolean()
    group = own.Id(allow_none=True)
    aliases = own.Bounded(own.Id(), MAX_ALIASES, allow_none=True)


class UserSchema(Schema):
    id = own.Id(required=True)
    attributes = own.AttributeMap(allow_none=True)
    handle = own.Id(allow_none=True)
    discoverable = fields.Boolean()


class StoredItemSchema(ItemSchema):
    """An item as an export holds it."""

    deleted = fields.Boolean()


class StoredUserSchema(UserSchema):
    """A user as an export holds them."""

    merged_ids = fields.List(own.Id())


def load(schema: Schema, data: Any) -> Any:
    """Validate `data`, or raise an error that names each field at fault, as `events[3].rating`."""
    try:
        own.check_width(data)
        return schema.load(data)
    except ValidationError as error:
        problems = dict(islice(_flatten("", error.messages), own.MAX_PROBLEMS))
        field, messages = next(iter(problems.items()))
        raise InvalidInputError(f"{field}: {messages[0]}", problems) from None


def _flatten(path: str, messages: Any) -> Iterator[tuple[str, list[str]]]:
    if not isinstance(messages, dict):
        yield path or "body", messages
        return
    for key, inner in messages.items():
        if isinstance(key, int):
            yield from _flatten(f"{path}[{key}]", inner)
        elif key == "_schema":
            yield from _flatten(path, inner)
        else:
            name = key if key.isprintable() and len(key) <= 60 else quoted(key)
            yield from _flatten(f"{path}.{name}" if path else name, inner)
