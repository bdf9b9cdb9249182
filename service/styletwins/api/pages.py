"""What needs no key: probes, the API's description, Swagger UI and the console's files."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import orjson
from flask import Blueprint, Response, redirect, send_from_directory
from werkzeug import Response as AnyResponse

from styletwins.engine.shop import Shop

_CONSOLE = Path(__file__).parent.parent / "console"
_SWAGGER = Path(__file__).parent / "swagger"
_POLICY = "default-src 'self'; img-src * data:; base-uri 'none'; frame-ancestors 'none'"


def open_pages(shop: Shop) -> Blueprint:
    pages = Blueprint("pages", __name__)

    @pages.get("/healthz")
    def healthz() -> dict[str, str]:
        return {"status": "ok"}

    @pages.get("/readyz")
    def readyz() -> dict[str, str]:
        shop.read(())
        return {"status": "ok"}

    @pages.get("/openapi.json")
    def openapi() -> Response:
        return Response(_description(), mimetype="application/json")

    @pages.get("/")
    @pages.get("/console/")
    def home() -> AnyResponse:
        return redirect("/console")

    @pages.get("/console")
    @pages.get("/console/<path:name>")
    def console(name: str = "index.html") -> Response:
        return _guarded(send_from_directory(_CONSOLE, name), _POLICY)

    @pages.get("/docs")
    @pages.get("/docs/<name>")
    def docs(name: str = "index.html") -> Response:
        ours = name in ("index.html", "start.js")
        folder = _SWAGGER if ours else str(files("flask_swagger_ui") / "dist")
        # Swagger UI sets styles on its elements.
        policy = f"{_POLICY}; style-src 'self' 'unsafe-inline'"
        return _guarded(send_from_directory(folder, name), policy)

    return pages


@cache
def _description() -> bytes:
    # apispec is slow to import, and most processes are never asked for this.
    from styletwins.api.openapi import describe_api

    return orjson.dumps(describe_api())


def _guarded(response: Response, policy: str) -> Response:
    response.headers["Content-Security-Policy"] = policy
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response
