"""gunicorn's threaded worker, with JSON errors, and no thread spent on a silent connection."""

import selectors
import socket
import time
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any

import orjson
from gunicorn import util
from gunicorn.http import errors
from gunicorn.workers.gthread import STOP_KEEPALIVE_LINGER, TConn, ThreadWorker

MAX_REQUEST_LINE = 8190  # the most that gunicorn allows, short of no limit


class HttpWorker(ThreadWorker):  # type: ignore[misc]
    def enqueue_req(self, conn: TConn) -> None:
        """Leave a new connection with the poller until it speaks.

        Browsers and proxies open connections ahead of need, and gunicorn would have a thread wait
        five seconds on each.
        """
        if conn.initialized or conn.data_ready:
            super().enqueue_req(conn)
            return
        conn.set_timeout()
        self.pending_conns.append(conn)
        on_data = partial(self.on_pending_socket_readable, conn)
        self.poller.register(conn.sock, selectors.EVENT_READ, on_data)

    def murder_pending(self) -> None:
        """Do not let such connections hold up a stop."""
        if not self.alive:
            for conn in self.pending_conns:
                conn.timeout = min(conn.timeout, time.monotonic() + STOP_KEEPALIVE_LINGER)
        super().murder_pending()

    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: Exception) -> None:
        """gunicorn's own version replies in HTML and logs the faulty line, which may hold a key."""
        status, code, message = _describe(exc)
        if status is HTTPStatus.INTERNAL_SERVER_ERROR:
            self.log.exception("request failed")
        else:
            self.log.warning("malformed request: %s", type(exc).__name__)
        body = orjson.dumps({"error": {"code": code, "message": message, "details": {}}})
        head = (
            f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with suppress(OSError):
            util.write_nonblock(client, head.encode() + body)


def _describe(error: Exception) -> tuple[HTTPStatus, str, str]:
    if isinstance(error, errors.LimitRequestLine):
        advice = f"the request line is over {MAX_REQUEST_LINE:,} bytes; POST the parameters as JSON"
        return HTTPStatus.REQUEST_URI_TOO_LONG, "uri_too_long", advice
    if isinstance(error, errors.LimitRequestHeaders):
        problem = "the request has too many headers, or one that is too long"
        return HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, "headers_too_large", problem
    ours = errors.InvalidResponseHeader | errors.InvalidResponseHeaderName
    if isinstance(error, errors.ParseException) and not isinstance(error, ours):
        return HTTPStatus.BAD_REQUEST, "bad_request", f"not valid HTTP ({type(error).__name__})"
    return HTTPStatus.INTERNAL_SERVER_ERROR, "internal_error", "the request failed; see the log"
