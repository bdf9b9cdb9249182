"""Failures that the API and the command line report to the user."""

import reprlib
from typing import Any


class StyleTwinsError(Exception):
    """A failure whose message names the cause, and where possible the remedy."""

    code = "error"

    def __init__(self, message: str, details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.details = details or {}


class InvalidInputError(StyleTwinsError):
    code = "invalid_input"

    @classmethod
    def of(cls, field: str, problem: str) -> "InvalidInputError":
        return cls(f"{field}: {problem}", {field: [problem]})


class NotFoundError(StyleTwinsError):
    code = "not_found"


class UnauthorizedError(StyleTwinsError):
    code = "unauthorized"


class ForbiddenError(StyleTwinsError):
    code = "forbidden"


class RateLimitedError(StyleTwinsError):
    code = "rate_limited"


class TooLargeError(StyleTwinsError):
    code = "too_large"


class UnavailableError(StyleTwinsError):
    """The store cannot serve now; the same call may be repeated later."""

    code = "unavailable"


class BrokenModelError(StyleTwinsError):
    """A trained model is non-finite or clearly worse than no model."""

    code = "broken_model"


def quoted(value: object) -> str:
    """Show a user's value in a message: short, escaped and on one line."""
    text = repr(value[:80]) if isinstance(value, str) else reprlib.repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
