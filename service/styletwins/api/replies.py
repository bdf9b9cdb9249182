"""What each route gives. These schemas describe the replies; orjson writes them."""

from typing import Any

from marshmallow import INCLUDE, Schema, fields, validate


def _all(schema: type[Schema], **kwargs: Any) -> fields.List[Any]:
    return fields.List(fields.Nested(schema), **kwargs)


class _Open(Schema):
    class Meta:
        unknown = INCLUDE


class Problem(Schema):
    code = fields.String(required=True)
    message = fields.String(required=True)
    details = fields.Dict(required=True)


class Error(Schema):
    error = fields.Nested(Problem, required=True)


class Accepted(Schema):
    accepted = fields.Integer(required=True)


class Reason(_Open):
    item = fields.String(required=True)
    weight = fields.Float(required=True)


class Entry(_Open):
    """With `details`, the item's fields stand beside these."""

    item = fields.String(required=True)
    score = fields.Float(required=True)
    because = _all(Reason)


class ItemList(Schema):
    items = _all(Entry, required=True)
    source = fields.String(required=True, validate=validate.OneOf(["personal", "popular"]))


class StoredEvent(_Open):
    user = fields.String(required=True)
    item = fields.String(required=True)
    type = fields.String(required=True)
    rating = fields.Float()
    scale = fields.String()
    count = fields.Integer()
    at = fields.DateTime(allow_none=True)


class EventList(Schema):
    events = _all(StoredEvent, required=True)


class UserFacts(Schema):
    id = fields.String(required=True)
    attributes = fields.Dict()
    handle = fields.String(allow_none=True)
    discoverable = fields.Boolean()
    merged_ids = fields.List(fields.String())
    events = fields.Integer(required=True)
    counts = fields.Dict(values=fields.Integer())


class UserList(Schema):
    users = _all(UserFacts, required=True)


class IssuedToken(Schema):
    token = fields.String(required=True)
    expires_at = fields.DateTime(required=True)


class Similarity(Schema):
    similarity = fields.Float(required=True)


class Twin(Similarity):
    user = fields.String()
    handle = fields.String()


class TwinList(Schema):
    twins = _all(Twin, required=True)


class Prediction(Schema):
    user = fields.String(required=True)
    item = fields.String(required=True)
    rating = fields.Float(required=True)
    expected = fields.Float(required=True)
    like = fields.Float(required=True)
    known = fields.Boolean(required=True)


class PredictionList(Schema):
    predictions = _all(Prediction, required=True)


class Taste(Schema):
    taste = fields.Integer(required=True)
    label = fields.String(required=True)
    exemplars = _all(Entry)
    share = fields.Float()


class TasteList(Schema):
    tastes = _all(Taste, required=True)


class Generation(Schema):
    generation = fields.Integer(required=True)
    trained_at = fields.DateTime(required=True)
    seconds = fields.Float()
    users = fields.Integer()
    events = fields.Integer()
    quality = fields.Dict(values=fields.Float(allow_none=True))


class Worker(Schema):
    alive = fields.Boolean(required=True)
    pending = fields.Integer(required=True)
    lag_seconds = fields.Float(required=True)


class Status(Schema):
    users = fields.Integer(required=True)
    items = fields.Integer(required=True)
    events = fields.Integer(required=True)
    model = fields.Nested(Generation, allow_none=True, required=True)
    generations = _all(Generation)
    training = fields.Boolean()
    worker = fields.Nested(Worker, required=True)


class Refresh(Schema):
    worker_alive = fields.Boolean(required=True)
