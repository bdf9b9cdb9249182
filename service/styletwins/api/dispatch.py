"""WSGI for the routes in the table. All other paths go on to Flask.

Flask's request context costs as much as a whole list does, so the table is served without it.
"""

import random
import re
import time
from collections.abc import Iterable, Sequence
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import orjson
import structlog

from styletwins.api import metrics
from styletwins.api.access import Access, Token
from styletwins.api.failures import Reply, failure, failure_of
from styletwins.api.reading import read_parameters
from styletwins.api.routing import Call, Route
from styletwins.domain.errors import (
    ForbiddenError,
    StyleTwinsError,
    UnauthorizedError,
)
from styletwins.engine.shop import Shop
from styletwins.engine.upkeep import Upkeep

MAX_BROWSER_BODY = 2**18
_STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}
_REQUEST_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)
_PREFLIGHT = [
    ("Access-Control-Allow-Methods", "GET, POST"),
    ("Access-Control-Allow-Headers", "Authorization, Content-Type, X-Request-ID"),
    ("Access-Control-Max-Age", "7200"),
]

log = structlog.get_logger()


class Dispatcher:
    def __init__(
        self,
        routes: Iterable[Route],
        others: WSGIApplication,
        shop: Shop,
        access: Access,
        cors_origins: Sequence[str],
        access_log: bool,
    ) -> None:
        self._paths: dict[str, dict[str, Route]] = {}
        for route in routes:
            methods = (*route.methods, "HEAD") if "GET" in route.methods else route.methods
            self._paths.setdefault(route.path, {}).update(dict.fromkeys(methods, route))
        self._others = others
        self.shop = shop
        self._access = access
        self._origins = frozenset(cors_origins)
        self._access_log = access_log
        self.upkeep = Upkeep(shop)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started = time.perf_counter()
        self.upkeep.ensure_running()
        path, method = environ["PATH_INFO"], environ["REQUEST_METHOD"]
        routes = self._paths.get(path)
        if routes is None:
            return self._others(environ, start_response)
        request_id = environ.get("HTTP_X_REQUEST_ID")
        if not (request_id and _REQUEST_ID.fullmatch(request_id)):
            request_id = f"{random.getrandbits(64):016x}"
        try:
            status, body, headers = self._reply(routes, method, environ)
        except StyleTwinsError as error:
            status, body, headers = failure_of(error)
        except Exception:
            log.exception("request failed", route=path, request_id=request_id)
            message = f"the request failed; the log has the cause under {request_id}"
            status, body, headers = failure(500, "internal_error", message)
        headers += (("X-Request-ID", request_id), ("Cache-Control", "no-store"))
        if status != 204:
            headers.append(("Content-Length", str(len(body))))
        if self._origins:
            headers += self._cors_headers(environ.get("HTTP_ORIGIN"))
        start_response(_STATUS_LINES[status], headers)
        seconds = time.perf_counter() - started
        metrics.observe(path, status, seconds)
        if self._access_log or status >= 500:
            # The query is left out: it names the user.
            facts = {"status": status, "ms": round(seconds * 1000, 2), "request_id": request_id}
            if status == 503:
                facts["cause"] = orjson.loads(body)["error"]["message"]
            log.info("request", method=method, route=path, **facts)
        return [b"" if method == "HEAD" else body]

    def _reply(self, routes: dict[str, Route], method: str, environ: WSGIEnvironment) -> Reply:
        route = routes.get(method)
        if route is None:
            allowed = ", ".join(routes)
            reply = failure(405, "method_not_allowed", f"this path takes {allowed}")
            if method == "OPTIONS":
                reply = Reply(204, b"", [*_PREFLIGHT])
            reply.headers.append(("Allow", allowed))
            return reply
        token = self._access.check(environ.get("HTTP_AUTHORIZATION", ""))
        if token:
            _admit_browser(route, token)
        limit = min(route.max_body, MAX_BROWSER_BODY) if token else route.max_body
        parameters = read_parameters(route, method, environ, limit)
        call = Call(self.shop, self._access, token)
        if route.batch is None and (token or route.needs_user):
            parameters["user"] = call.user(parameters.get("user"))
        result = route.handler(call, parameters)
        if result is None:
            return Reply(route.status, b"", [])
        if isinstance(result, Reply):
            return result
        return Reply(route.status, orjson.dumps(result), [("Content-Type", "application/json")])

    def _cors_headers(self, origin: str | None) -> list[tuple[str, str]]:
        if "*" in self._origins:
            origin = "*"
        elif origin is None or origin not in self._origins:
            return [("Vary", "Origin")]
        return [
            ("Vary", "Origin"),
            ("Access-Control-Allow-Origin", origin),
            ("Access-Control-Expose-Headers", "Retry-After, X-Request-ID"),
        ]


def _admit_browser(route: Route, token: Token) -> None:
    if not route.browser:
        raise ForbiddenError("this route needs the API key, not a token")
    # Events still on their way from a guest's page may follow them into their account.
    if token.is_merged and route.batch is None:
        raise UnauthorizedError("this guest has signed in; ask for a token for their account")
