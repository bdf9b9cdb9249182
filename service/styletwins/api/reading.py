"""From a request's query and body to validated parameters."""

from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, unquote_plus
from wsgiref.types import WSGIEnvironment

import orjson
from gunicorn.http.errors import ParseException
from marshmallow import ValidationError, fields

from styletwins.api.routing import Route
from styletwins.domain.errors import InvalidInputError, TooLargeError, quoted
from styletwins.domain.schemas import load

# Parsed, an empty object or a short text takes up to 20 times its bytes.
_MAX_CONTAINERS, _MAX_COMMAS = 500_000, 2_000_000
_SUBJECTS = [(name, f"&{name}=") for name in ("user", "item", "q")]


def read_parameters(route: Route, method: str, environ: WSGIEnvironment, max_body: int) -> Any:
    """A route that takes batches always gets a list."""
    query = environ.get("QUERY_STRING", "")
    if not query.isascii():
        query = query.encode("latin-1").decode(errors="surrogateescape")
    if method in ("GET", "HEAD", "DELETE"):
        return _from_query(route, query)
    body = _read_json(environ, max_body)
    for name, value in _grouped(route, query).items():
        if name in body:
            raise InvalidInputError.of(quoted(name), "is in both the query and the body")
        body[name] = value
    if route.batch is None:
        return load(route.takes, body)
    (name,) = route.batch.fields
    return load(route.batch, body)[name] if name in body else [load(route.takes, body)]


def _from_query(route: Route, query: str) -> dict[str, Any]:
    """A page's requests differ in their subjects alone, so the rest is validated only once."""
    rest, subjects = f"&{query}", {}
    for name, mark in _SUBJECTS:
        if rest.count(mark) == 1 and (field := route.takes.fields.get(name)):
            before, _, after = rest.partition(mark)
            value, separator, after = after.partition("&")
            # A faulty one stays in the query, for the schema to report.
            with suppress(ValidationError):
                subjects[name] = field.deserialize(unquote_plus(value, errors="surrogateescape"))
                rest = f"{before}{mark}_{separator}{after}"
    return _validated(route, rest) | subjects


@lru_cache(maxsize=2048)
def _validated(route: Route, query: str) -> dict[str, Any]:
    return load(route.takes, _grouped(route, query))


def _grouped(route: Route, query: str) -> dict[str, Any]:
    grouped: dict[str, Any] = {}
    known = {field.data_key or name: field for name, field in route.takes.fields.items()}
    for name, value in parse_qsl(query, keep_blank_values=True, errors="surrogateescape"):
        if isinstance(known.get(name), fields.List):
            grouped.setdefault(name, []).append(value)
        elif name in grouped and name in known:
            raise InvalidInputError.of(name, "is given more than once")
        else:
            grouped[name] = value
    return grouped


def _read_json(environ: WSGIEnvironment, limit: int) -> dict[str, Any]:
    length = int(environ.get("CONTENT_LENGTH") or -1)
    raw = b""
    if length <= limit and (length > 0 or environ.get("wsgi.input_terminated")):
        try:
            # A chunked body states no length, so one byte past the limit tells.
            raw = environ["wsgi.input"].read(limit + 1 if length < 0 else length)
        except (OSError, ParseException):
            raise InvalidInputError.of("body", "broke off, or is not valid chunked data") from None
    if max(length, len(raw)) > limit:
        raise TooLargeError(f"the body is over this route's {limit:,} bytes; send smaller batches")
    if len(raw) < length:
        raise InvalidInputError.of("body", "is shorter than its Content-Length")
    if len(raw) > _MAX_CONTAINERS and raw.count(b"{") + raw.count(b"[") > _MAX_CONTAINERS:
        raise TooLargeError(f"the body has over {_MAX_CONTAINERS:,} brackets; send smaller batches")
    if len(raw) > _MAX_COMMAS and raw.count(b",") > _MAX_COMMAS:
        raise TooLargeError(f"the body has over {_MAX_COMMAS:,} commas; send smaller batches")
    try:
        body = orjson.loads(raw or b"{}")
    except orjson.JSONDecodeError as error:
        raise InvalidInputError.of("body", f"is not valid JSON: {error}") from None
    if not isinstance(body, dict):
        raise InvalidInputError.of("body", "must be a JSON object")
    return body
