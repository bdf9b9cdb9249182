"""The table of routes, which drives both dispatch and the OpenAPI description."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from marshmallow import Schema

from styletwins.api.access import Access, Token
from styletwins.domain.errors import ForbiddenError, InvalidInputError
from styletwins.engine.shop import Shop

MEGABYTE = 2**20


class Call(NamedTuple):
    """What a handler gets beside its parameters. `token` is None when the key was shown."""

    shop: Shop
    access: Access
    token: Token | None

    def user(self, named: str | None, field: str = "user") -> str:
        """The user whom a request may act for: with the key anyone, with a token only its own."""
        if self.token is None:
            if not named:
                raise InvalidInputError.of(field, "Missing data for required field.")
            return named
        if named and named != self.token.user:
            raise ForbiddenError("a token acts for its own user only")
        return self.token.user


Handler: TypeAlias = Callable[[Call, Any], Any]


@dataclass(frozen=True, eq=False)
class Route:
    methods: tuple[str, ...]
    path: str
    handler: Handler
    takes: Schema
    gives: type[Schema] | None
    status: int
    # A body that has this schema's one field is a batch; any other is one entry, read by `takes`.
    batch: Schema | None = None
    browser: bool = False  # a token may call it
    needs_user: bool = False  # unless a token implies it
    max_body: int = MEGABYTE


class Routes(list[Route]):
    def add(
        self,
        methods: str,
        path: str,
        takes: type[Schema] = Schema,
        gives: type[Schema] | None = None,
        status: int = 200,
        **options: Any,
    ) -> Callable[[Handler], Handler]:
        """The handler's docstring becomes the route's description."""

        def register(handler: Handler) -> Handler:
            verbs = tuple(methods.split())
            self.append(Route(verbs, path, handler, takes(), gives, status, **options))
            return handler

        return register
