"""The one form of every error reply."""

from typing import Any, NamedTuple

import orjson

from styletwins.domain.errors import StyleTwinsError

STATUS_OF = {
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "too_large": 413,
    "invalid_input": 422,
    "rate_limited": 429,
    "internal_error": 500,
}
_HEADERS_OF = {
    401: [("WWW-Authenticate", "Bearer")],
    429: [("Retry-After", "60")],
    503: [("Retry-After", "1")],
}


class Reply(NamedTuple):
    status: int
    body: bytes
    headers: list[tuple[str, str]]


def failure(status: int, code: str, message: str, details: dict[str, Any] | None = None) -> Reply:
    body = orjson.dumps({"error": {"code": code, "message": message, "details": details or {}}})
    return Reply(status, body, [("Content-Type", "application/json"), *_HEADERS_OF.get(status, ())])


def failure_of(error: StyleTwinsError) -> Reply:
    """What is not the caller's fault, such as a store that cannot be used, is a 503."""
    return failure(STATUS_OF.get(error.code, 503), error.code, error.message, error.details)
