"""The OpenAPI description, made from the route table and its marshmallow schemas."""

import copy
import inspect
from importlib.metadata import version
from typing import Any

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from marshmallow import fields

from styletwins.api import replies
from styletwins.api.parameters import ScoredItem
from styletwins.api.routes import TOPICS
from styletwins.api.routing import Route
from styletwins.domain.fields import Bounded, Parsed

_FAILURES = {
    "401": "No valid key or token",
    "403": "Not allowed with a token",
    "404": "No such item or user",
    "413": "The body is too large",
    "414": "The request line is too long; POST the parameters as JSON",
    "422": "Invalid input; `details` names each field",
    "429": "A token has posted too many events",
    "503": "Redis is out of reach or full; repeat the request after `Retry-After`",
}
_PROBES = {"/healthz": "The process lives.", "/readyz": "It can serve, even from an empty store."}


def describe_api() -> dict[str, Any]:
    plugin = MarshmallowPlugin()
    spec = APISpec(
        "StyleTwins",
        version("styletwins"),
        "3.1.0",
        plugins=[plugin],
        info={"description": "An online recommender for shops."},
        security=[{"bearer": []}],
    )
    assert plugin.converter
    plugin.converter.attribute_functions.insert(1, _own_properties)
    spec.components.security_scheme("bearer", {"type": "http", "scheme": "bearer"})
    spec.components.schema("ScoredItem", schema=ScoredItem)
    for topic, routes in TOPICS.items():
        for route in routes:
            operations = {
                m.lower(): _operation(route, m) | {"tags": [topic]} for m in route.methods
            }
            spec.path(route.path, operations=operations)
    for path, summary in _PROBES.items():
        outcomes = {"200": {"description": "Yes"}, "503": _json("No", replies.Error)}
        probe = {"summary": summary, "tags": ["Operations"], "security": [], "responses": outcomes}
        spec.path(path, operations={"get": probe})
    return spec.to_dict()


def _own_properties(field: fields.Field[Any], ret: dict[str, Any]) -> dict[str, Any]:
    if isinstance(field, Parsed):
        ret.pop("type", None)
        return copy.deepcopy(field.json_schema)
    return {"maxItems": field.limit} if isinstance(field, Bounded) else {}


def _operation(route: Route, method: str) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(route.handler) or "").partition("\n\n")
    if route.browser:
        description += "\n\nA browser's token may call this."
    success = _json("Success", route.gives) if route.gives else {"description": "Success"}
    failures = {status: _json(meaning, replies.Error) for status, meaning in _FAILURES.items()}
    operation: dict[str, Any] = {
        "operationId": f"{route.handler.__name__}_{method.lower()}",
        "summary": summary,
        "description": description.strip(),
        "responses": {str(route.status): success} | failures,
    }
    takes = type(route.takes)
    if method in ("GET", "DELETE") and route.takes.fields:
        nested = [name for name in ("events", "attributes") if name in route.takes.fields]
        operation["parameters"] = [{"in": "query", "schema": takes(exclude=nested)}]
    elif route.takes.fields:
        body = {"oneOf": [takes, type(route.batch)]} if route.batch else takes
        operation["requestBody"] = {"required": True} | _json("Parameters", body)
    return operation


def _json(description: str, schema: Any) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
