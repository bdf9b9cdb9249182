"""schemathesis sends what the OpenAPI description allows, and what it does not."""

from collections import Counter

import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from styletwins.api.routes import TOPICS

OPERATIONS = [(m, r.path) for routes in TOPICS.values() for r in routes for m in r.methods]
CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
EXAMPLES = 12


@pytest.fixture(scope="module")
def description(service):
    described = service.client.get("/openapi.json")
    return schemathesis.openapi.from_dict(described)


@pytest.fixture(scope="module")
def known(small_shop):
    users = [user["id"] for user in small_shop.users[:50]]
    items = [item["id"] for item in small_shop.items[:50]]
    return {"user": users, "other": users, "item": items}


def with_known_ids(value, known, draw):
    """Random ids name nobody, and would leave most of each reply's description untried."""
    if isinstance(value, list):
        return [with_known_ids(entry, known, draw) for entry in value]
    if not isinstance(value, dict):
        return value
    return {
        name: draw(st.sampled_from(known[name]))
        if name in known
        else with_known_ids(entry, known, draw)
        for name, entry in value.items()
    }


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_every_reply_is_as_described(service, description, known, method, path):
    operation, statuses = description[path][method], Counter()
    valid = operation.as_strategy(generation_mode=GenerationMode.POSITIVE)
    invalid = operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

    @settings(max_examples=EXAMPLES)
    @given(valid | invalid, st.booleans(), st.data())
    def call(case, is_known, data):
        if is_known:
            case.query = with_known_ids(case.query, known, data.draw)
            case.body = with_known_ids(case.body, known, data.draw)
        headers = {"Authorization": f"Bearer {service.key}"}
        response = case.call(service.url, service.client.session, headers)
        statuses[response.status_code] += 1
        case.validate_response(response, CHECKS)

    call()
    assert statuses.keys() - {401}
