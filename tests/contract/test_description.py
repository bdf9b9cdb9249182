"""schemathesis sends what the OpenAPI description allows, and what it does not."""

import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from styletwins.api.routes import TOPICS

CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]

pytestmark = pytest.mark.parametrize(
    ("method", "route"),
    [
        pytest.param(method, route, id=f"{method} {route.path}")
        for routes in TOPICS.values()
        for route in routes
        for method in route.methods
    ],
)


@pytest.fixture(scope="module")
def description(service):
    described = service.client.get("/openapi.json")
    del described["security"]  # or a share of the requests would only be turned away at the door
    return schemathesis.openapi.from_dict(described)


@pytest.fixture
def usual(small_shop, method):
    """Values that make any request valid and its reply full. Deletions get ids of their own."""
    user, other = (each["id"] for each in small_shop.users[2 * (method == "DELETE") :][:2])
    item = small_shop.items[method == "DELETE"]["id"]
    subjects = {"user": user, "other": other, "item": item, "id": item, "from": "guest"}
    lists = {"items": [item, "unknown"], "pairs": [{"user": user, "item": item}], "taste": [0]}
    others = {"into": user, "rating": 5, "q": "wool", "details": True, "explain": True}
    return subjects | lists | others


def checked_status(service, case):
    headers = {"Authorization": f"Bearer {service.key}"}
    response = case.call(service.url, service.client.session, headers)
    case.validate_response(response, CHECKS)
    return response.status_code


def names_taken(route):
    return [field.data_key or name for name, field in route.takes.fields.items()]


def test_a_usual_request_succeeds_as_described(service, description, usual, method, route):
    if route.path == "/v1/tastes/breakdown":
        del usual["item"]
    given = {name: usual[name] for name in names_taken(route) if name in usual}
    place = "query" if method in ("GET", "DELETE") or not given else "body"
    case = description[route.path][method].Case(**{place: given})
    assert checked_status(service, case) == route.status


def test_any_request_gets_a_reply_as_described(service, description, usual, method, route):
    operation = description[route.path][method]
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)
    # Random ids name nobody, and would seldom reach the model.
    known = {name: usual[name] for name in ("user", "other", "item") if name in names_taken(route)}

    @settings(max_examples=12)
    @given(cases, st.booleans())
    def call(case, is_known):
        parameters = case.body if isinstance(case.body, dict) else case.query
        if is_known and parameters is not None:
            parameters.update(known)
        checked_status(service, case)

    call()
