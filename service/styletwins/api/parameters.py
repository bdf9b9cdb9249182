"""What each route takes, in the query or the body."""

from contextlib import suppress
from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load, validate, validates_schema

from styletwins.domain import fields as own
from styletwins.domain.errors import InvalidInputError
from styletwins.domain.filters import Filter
from styletwins.domain.ids import parse_id
from styletwins.domain.scales import DEFAULT_SCALE
from styletwins.domain.schemas import EventSchema, ItemSchema, UserSchema
from styletwins.engine.pages import Page
from styletwins.engine.searching import Candidate

MAX_BATCH = 10_000
MAX_LIST = 1000
MAX_FILTER_TERMS = 200
MAX_QUERY_LENGTH = 1000
MAX_TOKEN_SECONDS = 30 * 86_400


def whole(low: int, high: int, **kwargs: Any) -> fields.Field[Any]:
    return own.Whole(validate=validate.Range(low, high), **kwargs)


def share(default: float, description: str) -> fields.Field[Any]:
    return fields.Float(
        load_default=default, validate=validate.Range(0, 1), metadata={"description": description}
    )


def choice(*options: str) -> fields.Field[Any]:
    return fields.String(load_default=options[0], validate=validate.OneOf(options))


def flag(description: str) -> fields.Field[Any]:
    return fields.Boolean(load_default=False, metadata={"description": description})


def several(inner: fields.Field[Any], limit: int, description: str, **kwargs: Any) -> own.Bounded:
    return own.Bounded(inner, limit, alone=True, metadata={"description": description}, **kwargs)


def query_text(**kwargs: Any) -> fields.Field[Any]:
    return own.Text(validate=validate.Length(1, MAX_QUERY_LENGTH), **kwargs)


class OfUser(Schema):
    user = own.Id(metadata={"description": "The shopper. A token implies it."})


class OfItem(Schema):
    item = own.Id(required=True)


class Listing(Schema):
    n = whole(1, MAX_LIST, load_default=10)
    offset = whole(0, 10**9, load_default=0)
    details = flag("Add each item's title, image, attributes and other fields.")
    excluded = several(own.Id(), MAX_BATCH, "Items to leave out.", data_key="exclude")
    category = several(own.Id(), MAX_FILTER_TERMS, "Any of these.")
    tag = several(own.Id(), MAX_FILTER_TERMS, "All of these.")
    where = several(own.Where(), MAX_FILTER_TERMS, "Conditions on attributes; all must hold.")
    diversity = share(0, "How far to trade rank for variety.")

    @post_load
    def _gather_page(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        wanted = Filter(*(tuple(data.pop(name, ())) for name in ("category", "tag", "where")))
        names = ("n", "offset", "excluded", "details", "diversity", "include_seen")
        data["page"] = Page(wanted=wanted, **{n: data.pop(n) for n in names if n in data})
        return data


class PersonalListing(Listing, OfUser):
    include_seen = flag("Keep items that the user has rated, bought or otherwise acted on.")


class Recommendations(PersonalListing):
    explain = flag("Add `because`: the user's own events that count most for each item.")
    events = own.Bounded(
        fields.Nested(EventSchema),
        MAX_BATCH,
        metadata={"description": "In place of `user`: a visitor's events. Nothing is stored."},
    )
    attributes = own.AttributeMap(metadata={"description": "The visitor's attributes."})

    @validates_schema
    def _one_person(self, data: dict[str, Any], **_: Any) -> None:
        for name in ("events", "attributes"):
            if name in data and "user" in data:
                raise ValidationError("describes a visitor, and cannot go with user", name)


class Popular(Listing):
    by = choice("trending", "all_time")


class Similar(Listing, OfUser):
    item = several(
        own.Id(), 200, "One item, or a cart.", required=True, validate=validate.Length(min=1)
    )
    by = choice("taste", "content", "together")


class Search(Listing, OfUser):
    q = query_text(required=True)
    prefix = flag("The last word may be unfinished.")
    strength = share(1, "0 is the order by popularity, 1 the personal order.")


class Mix(Listing):
    taste = several(
        whole(0, 255), 40, "Tastes to blend.", required=True, validate=validate.Length(min=1)
    )


class ScoredItem(Schema):
    item = own.Id(required=True)
    score = own.Number(allow_none=True)


_SCORED_ITEM = ScoredItem()


def _parse_candidate(value: object) -> Candidate:
    if not isinstance(value, dict):
        return parse_id(value)
    if value.keys() == {"item", "score"}:
        # Far quicker than the schema, which is left to name the field if there is a fault.
        with suppress(InvalidInputError):
            return parse_id(value["item"]), own.parse_number(value["score"])
    scored = _SCORED_ITEM.load(value)
    return scored["item"] if scored.get("score") is None else (scored["item"], scored["score"])


CandidateField = own.parsed_by(
    "CandidateField",
    _parse_candidate,
    keeps_ids=True,
    oneOf=[own.Id.json_schema, {"$ref": "#/components/schemas/ScoredItem"}],
)


class Rerank(OfUser):
    items = own.Bounded(CandidateField(), MAX_LIST, required=True)
    strength = share(0.7, "0 keeps the engine's order, 1 ignores it.")
    q = query_text(metadata={"description": "The query. An item with this title goes first."})


class Twins(OfUser):
    n = whole(1, MAX_LIST, load_default=10)


class Match(OfUser):
    other = own.Id(required=True)


class Breakdown(OfUser):
    item = own.Id()

    @validates_schema
    def _one_subject(self, data: dict[str, Any], **_: Any) -> None:
        if len(data) > 1:
            raise ValidationError("give item or user, not both", "item")


class Pair(Schema):
    user = own.Id()
    item = own.Id(required=True)


class Predictions(Schema):
    pairs = own.Bounded(fields.Nested(Pair), MAX_BATCH, required=True)
    scale = own.ScaleText(load_default=lambda: DEFAULT_SCALE)


class EventBatch(Schema):
    events = own.Bounded(fields.Nested(EventSchema), MAX_BATCH, required=True)


class ItemBatch(Schema):
    items = own.Bounded(fields.Nested(ItemSchema), MAX_BATCH, required=True)


class UserBatch(Schema):
    users = own.Bounded(fields.Nested(UserSchema), MAX_BATCH, required=True)


class EventPage(OfUser):
    n = whole(1, MAX_BATCH, load_default=100)
    offset = whole(0, 10**9, load_default=0)
    details = flag("Add each item's fields.")


class EventChoice(OfUser, OfItem):
    type = own.EventType(metadata={"description": "Without it, events of every type go."})


class Sample(Schema):
    n = whole(1, 100, load_default=10)


class Merge(Schema):
    guest = own.Id(required=True, data_key="from")
    into = own.Id(required=True)


class TokenRequest(OfUser):
    ttl = whole(1, MAX_TOKEN_SECONDS, load_default=3600, metadata={"description": "Seconds."})
