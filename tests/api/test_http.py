"""The conventions that hold on every route."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from styletwins.api.routes import TOPICS
from styletwins.engine.keys import retire_old_keys, rotate_key, stored_keys
from styletwins.store.store import Store
from tests.support.in_process import Api
from tests.support.processes import free_port

OPERATIONS = [(m, r.path) for routes in TOPICS.values() for r in routes for m in r.methods]


def test_every_route_needs_the_key_and_refuses_unknown_parameters(api):
    for method, path in OPERATIONS:
        for credential in (None, "wrong", "stt.wrong", "é"):
            assert api.showing(credential).refusal(method, path)[0] == 401, path
        response = api.request(method, path, surprise=1)
        assert response.status_code == 422 and "surprise" in response.json()["error"]["details"]


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/openapi.json", "/docs", "/console"])
def test_open_pages(api, path):
    assert api.showing(None).request("GET", path).status_code == 200


def test_the_description_lists_every_route(api):
    paths = api.get("/openapi.json")["paths"]
    assert all(method.lower() in paths[path] for method, path in OPERATIONS)


def test_404_and_405_have_the_usual_form(api):
    assert api.refusal("GET", "/v1/nothing")[0] == api.refusal("GET", "/console/../x")[0] == 404
    assert api.refusal("PUT", "/v1/events")[0] == api.refusal("POST", "/healthz")[0] == 405


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("", "user"),
        ("user=", "user"),
        ("user=%FF", "user"),
        ("user=a%00", "user"),
        ("user=a&user=b", "user"),
        ("user=a&n=0", "n"),
        ("user=a&n=1001", "n"),
        ("user=a&n=1.5", "n"),
        ("user=a&where=price", "where[0]"),
        ("user=a&diversity=nan", "diversity"),
    ],
)
def test_a_bad_parameter_is_named(api, query, field):
    response = api.raw("GET", f"/v1/recommendations?{query}")
    assert (response.status_code, [*response.json()["error"]["details"]]) == (422, [field])


@settings(max_examples=30)
@given(st.text(st.characters(exclude_categories=["Cc", "Cs"]), min_size=1, max_size=256))
def test_any_id_survives_body_and_query(api, name):
    api.rate(name, [name], 5)
    assert api.get("/v1/items", item=name)["id"] == api.get("/v1/users", user=name)["id"] == name


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"\xff",
        b'{"user": "\\ud800"}',
        b'{"item":' + b"[" * 1000 + b"]" * 1000 + b"}",
    ],
)
def test_a_bad_body_is_invalid(api, body):
    assert api.raw("POST", "/v1/events", data=body).status_code == 422


def test_a_body_past_the_limit_is_refused_with_or_without_its_length(api):
    body = b'{"items": []}'.ljust(2**20 + 1)
    assert api.raw("POST", "/v1/rerank", data=body[:-1]).status_code == 200
    assert api.raw("POST", "/v1/rerank", data=body).status_code == 413
    chunked = {"wsgi.input_terminated": True, "CONTENT_LENGTH": ""}
    response = api.raw(
        "POST", "/v1/rerank", input_stream=io.BytesIO(body), environ_overrides=chunked
    )
    assert response.json()["error"]["code"] == "too_large"


def test_redis_out_of_reach_is_503():
    api = Api(Store.connect(f"redis://127.0.0.1:{free_port()}"))
    assert api.get("/healthz")
    for path in ("/readyz", "/v1/popular", "/v1/status"):
        response = api.request("GET", path)
        assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
    assert "styletwins_store_up 0" in api.request("GET", "/metrics").text


def test_a_generated_key_is_shared_and_rotates_without_a_gap(store):
    first, second = Api(store, keys=()), Api(store, keys=())
    (old,) = stored_keys(store)
    browser = first.showing(old).browser_of("ann")
    new = rotate_key(store)
    for api in (first.showing(new), second.showing(new), second.showing(old), browser):
        api.get("/v1/popular")
    assert retire_old_keys(store) == 1
    first.catch_up()
    assert first.showing(old).refusal("GET", "/v1/popular")[0] == 401
    assert browser.refusal("GET", "/v1/popular")[0] == 401
    first.showing(new).get("/v1/popular")


def test_request_ids_are_echoed_only_when_plain(api):
    def echoed(sent):
        return api.raw("GET", "/v1/status", {"X-Request-ID": sent}).headers["X-Request-ID"]

    assert echoed("trace-1") == "trace-1"
    assert echoed("<script>").isalnum()


def test_metrics_cover_requests_worker_and_model(trained):
    trained.rate("ann", ["a"], 5)
    text = trained.request("GET", "/metrics").text
    names = [
        "request_seconds_bucket",
        "resolve_seconds_count",
        "events_total",
        "worker_lag_seconds",
    ]
    for name in [*names, "model_age_seconds", "model_ndcg"]:
        assert f"\nstyletwins_{name}" in text
