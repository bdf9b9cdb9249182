import time

import pytest

from styletwins.api.routes import TOPICS
from styletwins.engine.browser_events import MAX_BATCH, MAX_PER_MINUTE
from tests.support.in_process import Api

VIEW = {"item": "coat", "type": "view"}


@pytest.fixture
def browser(api):
    api.put("/v1/items", {"id": "coat"})
    return api.browser_of("ann")


def test_a_token_implies_its_user_and_the_servers_time(api, browser):
    browser.post("/v1/events", {"item": "coat", "rating": 5, "at": "2001-01-01"})
    (event,) = browser.get("/v1/events")["events"]
    assert api.events_of("ann") == [event] and event["at"] > "2026"
    assert browser.ids("/v1/recommendations") == []


def test_a_token_cannot_act_for_another_user(browser):
    for path in ("/v1/events", "/v1/recommendations", "/v1/twins", "/v1/tastes/breakdown"):
        assert browser.refusal("GET", path, user="bob")[0] == 403
    bodies = {
        "/v1/events": {"events": [VIEW, VIEW | {"user": "bob"}]},
        "/v1/rerank": {"user": "bob", "items": []},
        "/v1/predictions": {"pairs": [{"user": "bob", "item": "coat"}]},
    }
    for path, body in bodies.items():
        assert browser.refusal("POST", path, body)[0] == 403


def test_a_token_opens_no_route_that_manages_the_store(browser):
    routes = [r for topic in ("Items", "Users", "Operations") for r in TOPICS[topic]]
    closed = [(method, route.path) for route in routes for method in route.methods]
    for method, path in [*closed, ("DELETE", "/v1/events"), ("GET", "/v1/twins/match")]:
        assert browser.refusal(method, path)[0] == 403, path


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"item": "unknown", "type": "view"}, 422),
        ({"item": "coat", "rating": 1, "scale": "0..7"}, 422),
        ({"item": "coat", "type": "purchase"}, 403),
        ({"item": "coat", "type": "return"}, 403),
        ({"events": [VIEW] * (MAX_BATCH + 1)}, 422),
    ],
)
def test_what_a_token_may_not_post(api, browser, body, status):
    assert browser.refusal("POST", "/v1/events", body)[0] == status
    assert [api.get("/v1/status")[name] for name in ("items", "events")] == [1, 0]


def test_the_rate_limit_spans_a_users_tokens(api, browser):
    for _ in range(MAX_PER_MINUTE // MAX_BATCH):
        browser.post("/v1/events", {"events": [VIEW] * MAX_BATCH})
    response = api.browser_of("ann").request("POST", "/v1/events", VIEW)
    assert (response.status_code, response.headers["Retry-After"]) == (429, "60")
    api.browser_of("bob").post("/v1/events", VIEW)


def test_a_token_sees_twins_by_handle_alone(trained, small_shop):
    browser = trained.browser_of(small_shop.users[0]["id"])
    browser.post("/v1/events", {"item": small_shop.items[0]["id"], "rating": 5})
    twins = browser.get("/v1/twins")["twins"]
    assert len(twins) == 10 and all(set(twin) == {"handle", "similarity"} for twin in twins)


def test_a_token_expires_and_cannot_be_altered(api):
    token = api.post("/v1/tokens", {"user": "ann", "ttl": 1})["token"]
    other = api.post("/v1/tokens", {"user": "bob"})["token"]
    forged = other.rpartition(".")[0] + "." + token.rpartition(".")[2]
    assert api.showing(forged).refusal("GET", "/v1/events")[0] == 401
    time.sleep(1)
    assert "expired" in api.showing(token).refusal("GET", "/v1/events")[1]


def test_a_guests_token_does_not_read_the_account_it_joined(api, browser):
    api.post("/v1/users/merge", {"from": "ann", "into": "member"})
    assert browser.refusal("GET", "/v1/events")[0] == 401
    browser.post("/v1/events", VIEW)
    assert len(api.events_of("member")) == 1


def test_only_listed_origins_are_allowed(store):
    api = Api(store, cors_origins=["https://shop.example"])
    for origin, allowed in [("https://shop.example", True), ("https://other.example", False)]:
        for response in (
            api.showing(None).raw("OPTIONS", "/v1/events", {"Origin": origin}),
            api.raw("GET", "/v1/events", {"Origin": origin}),
        ):
            assert (response.headers.get("Access-Control-Allow-Origin") == origin) is allowed
