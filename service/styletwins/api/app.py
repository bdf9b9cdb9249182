"""The application factory."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from styletwins.api.access import Access
from styletwins.api.dispatch import Dispatcher
from styletwins.api.failures import Reply, failure, failure_of
from styletwins.api.pages import open_pages
from styletwins.api.routes import TOPICS
from styletwins.domain.errors import StyleTwinsError, UnavailableError
from styletwins.engine.shop import Shop
from styletwins.store.store import Store


def create_app(
    store: Store,
    api_keys: Sequence[str] = (),
    cors_origins: Sequence[str] = (),
    cache_folder: Path | None = None,
    access_log: bool = False,
) -> Flask:
    """Call this before forking, so that the processes share the catalogue and the model."""
    shop = Shop(store, cache_folder)
    access = Access(shop, api_keys)
    with suppress(UnavailableError):
        access.secrets()
        shop.mirror.refresh()

    app = Flask("styletwins", static_folder=None)
    app.register_blueprint(open_pages(shop))
    app.register_error_handler(StyleTwinsError, lambda error: _response(failure_of(error)))
    app.register_error_handler(HTTPException, _http_failure)
    routes = chain.from_iterable(TOPICS.values())
    app.wsgi_app = Dispatcher(routes, app.wsgi_app, shop, access, cors_origins, access_log)  # type: ignore[method-assign]
    return app


def _http_failure(error: HTTPException) -> Response:
    code = error.name.lower().replace(" ", "_")
    message = "no such path; /docs lists them" if error.code == 404 else error.description
    reply = failure(error.code or 500, code, message or error.name)
    reply.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    return _response(reply)


def _response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, reply.headers)
