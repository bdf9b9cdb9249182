"""The API's socket. The supervisor holds it, so that it outlives a restart of the API."""

import errno
import socket
import struct
import time

from styletwins.domain.errors import StyleTwinsError

# The children of a killed supervisor take about this long to let go of the port.
_PATIENCE_SECONDS = 3
# gunicorn's threads would wait for ever on a client that vanishes halfway through a request.
_STALL_SECONDS = 30


def bind(host: str, port: int) -> socket.socket:
    """Reserve the address. Connections are refused until the API, once loaded, listens on it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        try:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((host, port))
            # Left on, this would let a second service bind while we are not yet listening.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
            # Accepted connections inherit these.
            for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
                listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", _STALL_SECONDS, 0))
            return listener
        except OSError as error:
            listener.close()
            if error.errno != errno.EADDRINUSE:
                raise StyleTwinsError(
                    f"cannot listen on {host}, port {port}: {error.strerror}"
                ) from None
        if time.monotonic() > deadline:
            raise StyleTwinsError(
                f"port {port} on {host} is already in use; "
                "stop what is using it, or choose another with --port"
            )
        time.sleep(0.1)


def local_address(listener: socket.socket) -> tuple[str, int]:
    """Where this machine reaches the socket."""
    host, port = listener.getsockname()[:2]
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port


def url_of(listener: socket.socket) -> str:
    host, port = local_address(listener)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_listening(listener: socket.socket) -> bool:
    with socket.socket(listener.family) as probe:
        probe.settimeout(1)
        return probe.connect_ex(local_address(listener)) == 0
