"""gunicorn's threaded worker, with JSON errors, fewer hand-overs, and no wait on idle clients."""

import select
import selectors
import socket
import time
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any

import orjson
from gunicorn import util
from gunicorn.http import errors, wsgi
from gunicorn.workers.gthread import STOP_KEEPALIVE_LINGER, TConn, ThreadWorker

MAX_REQUEST_LINE = 8190  # the most that gunicorn allows, short of no limit
_NEXT_REQUEST_MS = 2
_DRAIN_SECONDS = 2


class _Parts(list[bytes]):
    sendall = list.append


class _WholeResponse(wsgi.Response):  # type: ignore[misc]
    """Sends the head and the body together, which wakes the client once."""

    def __init__(self, req: Any, sock: socket.socket, cfg: Any) -> None:
        super().__init__(req, _Parts(), cfg)
        self._client = sock

    def can_sendfile(self) -> bool:
        return False

    def close(self) -> None:
        super().close()
        self._client.sendall(b"".join(self.sock))


class HttpWorker(ThreadWorker):  # type: ignore[misc]
    _in_hand = 0  # connections that have a thread or wait for one

    def init_process(self) -> None:
        wsgi.Response = _WholeResponse
        super().init_process()

    def enqueue_req(self, conn: TConn) -> None:
        """Leave a new connection with the poller until it speaks.

        Browsers and proxies open connections ahead of need, and gunicorn would have a thread wait
        five seconds on each.
        """
        if conn.initialized or conn.data_ready:
            self._in_hand += 1
            super().enqueue_req(conn)
            return
        conn.set_timeout()
        self.pending_conns.append(conn)
        on_data = partial(self.on_pending_socket_readable, conn)
        self.poller.register(conn.sock, selectors.EVENT_READ, on_data)

    def handle(self, conn: TConn) -> object:
        """Stay with a busy connection while threads are to spare.

        Passing it to the main thread and back would cost about as much as a list does.
        """
        arrivals = select.poll()
        arrivals.register(conn.sock, select.POLLIN)
        while (is_kept := super().handle(conn)) is True:
            is_needed = self._in_hand > self.cfg.threads or not self.alive
            if is_needed or not arrivals.poll(_NEXT_REQUEST_MS):
                break
        if not is_kept:
            # Or the main thread, which closes it, would wait for the client to close first.
            with suppress(OSError, errors.ParseException):
                conn.parser.finish_body(deadline=time.monotonic() + _DRAIN_SECONDS)
            with suppress(OSError):
                conn.sock.shutdown(socket.SHUT_RD)
        return is_kept

    def finish_request(self, conn: TConn, fs: Any) -> None:
        self._in_hand -= 1
        super().finish_request(conn, fs)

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
