"""Settings, read from STYLETWINS_* environment variables."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs
from marshmallow import Schema, ValidationError, fields, validate

from styletwins.domain.errors import InvalidInputError

VARIABLE_PREFIX = "STYLETWINS_"


@dataclass(frozen=True)
class Settings:
    data: Path
    redis_url: str | None = field(default=None, repr=False)
    prefix: str = "styletwins"
    api_keys: tuple[str, ...] = field(default=(), repr=False)
    cors_origins: tuple[str, ...] = ()
    wait_replicas: int = 0
    allow_eviction: bool = False
    train_every_seconds: float = 3600
    retention_days: float | None = None
    log_level: str = "INFO"
    log_format: str | None = None
    access_log: bool = False


class _CommaSeparated(fields.Field[tuple[str, ...]]):
    def __init__(self, pattern: str, error: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._check = validate.Regexp(pattern, error=error)

    def _deserialize(self, value: str, *_: Any, **__: Any) -> tuple[str, ...]:
        entries = [entry.strip() for entry in value.split(",")]
        return tuple(self._check(entry) for entry in entries if entry)


def _check_redis_url(url: str) -> None:
    with suppress(ValueError):
        if url.startswith(("redis://", "rediss://", "unix://")) and urlsplit(url).port != 0:
            return
    raise ValidationError(
        "must be like redis://:PASSWORD@HOST:6379, rediss://HOST or unix:///PATH, "
        "with any / ? # in the password percent-encoded"
    )


_POSITIVE = validate.Range(min=0, min_inclusive=False)


class SettingsSchema(Schema):
    """No message repeats a value, since some values are secret."""

    class Meta:
        unknown = "exclude"

    data = fields.Function(
        deserialize=lambda text: Path(text).expanduser().absolute(),
        load_default=lambda: platformdirs.user_data_path("styletwins"),
    )
    redis_url = fields.String(validate=_check_redis_url)
    prefix = fields.String(
        validate=validate.Regexp(
            r"[A-Za-z0-9_.-]{1,64}\Z", error="must be 1 to 64 letters, digits, '_', '.' or '-'"
        )
    )
    api_keys = _CommaSeparated(
        r"[!-~]+\Z", "must be comma-separated keys of ASCII without spaces", data_key="api_key"
    )
    cors_origins = _CommaSeparated(
        r"(\*|[a-z][a-z0-9+.-]*://[^/\s]+)\Z",
        "must be * or comma-separated origins such as https://shop.example, with no path or last /",
    )
    wait_replicas = fields.Integer(validate=validate.Range(min=0))
    allow_eviction = fields.Boolean()
    train_every_seconds = fields.Float(validate=_POSITIVE)
    retention_days = fields.Float(validate=_POSITIVE)
    log_level = fields.String(
        pre_load=str.upper, validate=validate.OneOf(["DEBUG", "INFO", "WARNING", "ERROR"])
    )
    log_format = fields.String(validate=validate.OneOf(["json", "text"]))
    access_log = fields.Boolean()


def setting_names() -> set[str]:
    return {field.data_key or name for name, field in SettingsSchema().fields.items()}


def load_settings() -> Settings:
    """Read the environment, in which an empty variable counts as unset."""
    given = {
        name.removeprefix(VARIABLE_PREFIX).lower(): value.strip()
        for name, value in os.environ.items()
        if name.startswith(VARIABLE_PREFIX) and value.strip()
    }
    _refuse_misspellings(set(given))
    try:
        return Settings(**SettingsSchema().load(given))
    except ValidationError as error:
        name, problems = next(iter(error.messages_dict.items()))
        raise InvalidInputError.of(VARIABLE_PREFIX + name.upper(), problems[0]) from None


def _refuse_misspellings(given: set[str]) -> None:
    """Other unknown names pass, since Kubernetes sets some with our prefix."""
    known = setting_names()
    for name in given - known:
        if meant := get_close_matches(name, known - given, n=1, cutoff=0.85):
            problem = f"is not a setting; did you mean {VARIABLE_PREFIX}{meant[0].upper()}?"
            raise InvalidInputError.of(VARIABLE_PREFIX + name.upper(), problem)
