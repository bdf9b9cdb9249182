"""Each stated limit, through gunicorn, in a process whose memory is capped."""

import http.client
import select
import socket
import sys

import orjson
import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps another process's memory")

MB = 2**20
SPARE_MEMORY = 768 * MB
# Many times what any refusal takes, and a fraction of what validating every entry would.
MOST_CPU_SECONDS = 5
BODY_LIMITS = [
    ("PUT", "/v1/items", 32 * MB),
    ("POST", "/v1/events", 16 * MB),
    ("PUT", "/v1/users", 16 * MB),
    ("POST", "/v1/predictions", 16 * MB),
    ("POST", "/v1/recommendations", 4 * MB),
    ("POST", "/v1/tokens", MB),
]


def names(n):
    return [f"n{number}" for number in range(n)]


def item(**fields):
    return "PUT", "/v1/items", {"id": "large", **fields}


def listing(path="/v1/recommendations", **fields):
    return "POST", path, {"user": "ann", **fields}


def views(n):
    return [{"user": "ann", "item": f"n{number % 50}", "type": "view"} for number in range(n)]


# What is limited: the limit, and the request of a given size.
LIMITS = {
    "events": (10_000, lambda n: ("POST", "/v1/events", {"events": views(n)})),
    "items": (10_000, lambda n: ("PUT", "/v1/items", {"items": [{"id": "same"}] * n})),
    "users": (10_000, lambda n: ("PUT", "/v1/users", {"users": [{"id": "same"}] * n})),
    "pairs": (
        10_000,
        lambda n: ("POST", "/v1/predictions", {"pairs": [{"user": "ann", "item": "a"}] * n}),
    ),
    "exclude": (10_000, lambda n: listing(exclude=names(n))),
    "n": (1000, lambda n: listing(n=n)),
    "rerank": (1000, lambda n: listing("/v1/rerank", items=names(n))),
    "category": (200, lambda n: listing(category=names(n))),
    "tag": (200, lambda n: listing(tag=names(n))),
    "where": (200, lambda n: listing(where=["price>1"] * n)),
    "cart": (200, lambda n: listing("/v1/similar", item=["n0"] * n)),
    "query": (1000, lambda n: listing("/v1/search", q="q" * n)),
    "attributes": (500, lambda n: item(attributes=dict.fromkeys(names(n), 1))),
    "values": (1000, lambda n: item(attributes={"sizes": names(n)})),
    "categories": (1000, lambda n: item(categories=names(n))),
    "tags": (1000, lambda n: item(tags=names(n))),
    "aliases": (10_000, lambda n: item(aliases=[f"sku-{name}" for name in names(n)])),
    "text": (100_000, lambda n: item(description="x" * n)),
    "id": (256, lambda n: item(id="x" * n)),
    "count": (16_000_000, lambda n: ("POST", "/v1/events", views(1)[0] | {"count": n})),
    "ttl": (30 * 86_400, lambda n: listing("/v1/tokens", ttl=n)),
}


def batch_of(entry, n):
    return b'{"items":[' + b",".join([entry] * n) + b"]}"


def unknown_fields(n):
    return b"{" + b",".join(b'"%x":0' % number for number in range(n)) + b"}"


COSTLY_BODIES = {
    "deep": lambda: b'{"id":"a","attributes":{"a":' + b"[" * 400_000 + b"]" * 400_000 + b"}}",
    "empty objects": lambda: batch_of(b"{}", 11_000_000),
    "short texts": lambda: batch_of(b'"ab"', 6_700_000),
    "bad tags": lambda: batch_of(orjson.dumps({"id": "a", "tags": [""] * 1000}), 1990),
    "unknown fields": lambda: unknown_fields(1_990_000),
    "unknown fields in a batch": lambda: batch_of(unknown_fields(199_000), 10),
}


@pytest.fixture(autouse=True)
def capped(service):
    _, process = service.processes("api")
    before = process.rlimit(psutil.RLIMIT_DATA)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + SPARE_MEMORY, before[1]))
    started = process.cpu_times().user
    yield
    assert process.cpu_times().user - started < MOST_CPU_SECONDS
    process.rlimit(psutil.RLIMIT_DATA, before)
    assert service.client.status_of("/readyz") == 200


def send_raw(service, method, path, body):
    return service.client.session.request(method, service.url + path, data=body, timeout=120)


def refusal_of_upload(service, method, path, header, pieces=()):
    """Send until the reply comes, as a client does that reads while it writes."""
    with socket.create_connection(("127.0.0.1", service.port), timeout=60) as connection:
        head = f"{method} {path} HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer {service.key}\r\n"
        connection.sendall(f"{head}{header}\r\n\r\n".encode())
        for piece in pieces:
            if select.select([connection], [], [], 0)[0]:
                break
            try:
                connection.sendall(piece)
            except ConnectionError:
                break
        with http.client.HTTPResponse(connection) as response:
            response.begin()
            return response.status


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_served_and_one_more_is_refused(service, name):
    limit, request = LIMITS[name]
    service.client.post("/v1/events", views(1)[0])
    assert service.client.request(*request(limit)).status_code == 200
    assert service.client.request(*request(limit + 1)).status_code == 422


@pytest.mark.parametrize(("method", "path", "limit"), BODY_LIMITS)
def test_a_large_body_is_refused_before_its_end(service, method, path, limit):
    assert send_raw(service, method, path, b"[]".ljust(limit)).status_code == 422
    assert refusal_of_upload(service, method, path, f"Content-Length: {limit + 1}") == 413
    chunks = [b"10000\r\n" + b" " * 0x10000 + b"\r\n"] * (limit // 0x10000 + 2)
    assert refusal_of_upload(service, method, path, "Transfer-Encoding: chunked", chunks) == 413


def test_a_client_that_reads_only_after_sending_still_gets_its_refusal(service):
    assert send_raw(service, "POST", "/v1/events", b" " * 24 * MB).status_code == 413


@pytest.mark.parametrize("name", COSTLY_BODIES)
def test_a_costly_body_within_the_size_limit_is_refused_briefly(service, name):
    body = COSTLY_BODIES[name]()
    assert len(body) <= 32 * MB
    response = send_raw(service, "PUT", "/v1/items", body)
    assert response.status_code in (413, 422) and len(response.content) < 10_000
