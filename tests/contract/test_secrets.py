import socket

from tests.support.processes import wait_for
from tests.support.service import Client


def test_keys_and_tokens_never_reach_the_log(service):
    token = service.client.post("/v1/tokens", {"user": "ann"})["token"]
    secrets = [service.key, token, token[:-1], "key-of-another-shop"]
    for secret in secrets:
        client = Client(service.url, secret)
        client.request("GET", "/v1/recommendations", user="ann")
        # The places where a mistaken client puts it.
        client.request("GET", "/v1/popular", api_key=secret)
        client.request("GET", f"/v1/{secret}")
        client.request("POST", "/v1/events", {secret: secret})
        for request in (
            f"GET /v1/popular?key={secret} now HTTP/1.1\r\n\r\n",
            f"GET /v1/popular HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer {secret}\0\r\n\r\n",
            "POST /v1/events HTTP/1.1\r\nHost: shop\r\nTransfer-Encoding: chunked\r\n"
            f"Authorization: Bearer {secret}\r\n\r\n{secret}\r\n",
        ):
            with socket.create_connection(("127.0.0.1", service.port)) as connection:
                connection.sendall(request.encode())
                assert connection.recv(100).startswith(b"HTTP/1.1 4")
    service.client.session.get(f"{service.url}/v1/status", headers={"X-Request-ID": "the-last"})
    wait_for(lambda: "the-last" in service.log, "the access log")
    assert [secret for secret in secrets if secret in service.log] == []
