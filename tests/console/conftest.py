"""Headless Chromium, and a real service that holds the small shop."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.console import shop
from tests.support.browser import chromium
from tests.support.processes import wait_for
from tests.support.service import START_SECONDS, Service

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def window():
    """Shared, because opening a window costs more than most tests do."""
    with chromium() as browser:
        size = {"width": 1280, "height": 900}
        window = browser.new_context(viewport=size, reduced_motion="reduce")
        window.new_page()  # keeps it open
        yield window


@pytest.fixture(scope="package")
def shop_service(window, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("console")) as service:
        events = shop.events()
        service.client.put("/v1/items", {"items": shop.items()})
        service.client.post("/v1/events", {"events": events})
        service.client.post("/v1/model/refresh")

        def is_trained():
            status = service.client.get("/v1/status")
            is_whole = status["model"] and status["model"]["events"] == len(events)
            return (
                is_whole and not status["training"] and service.client.get("/v1/tastes")["tastes"]
            )

        wait_for(is_trained, "a model of the whole shop", START_SECONDS)
        yield service


@pytest.fixture
def page(window):
    """A tab that fails its test on a script error, a policy breach or an outside request."""
    faults = []

    def block(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def note_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    page = window.new_page()
    page.route(re.compile(r"^(?!http://127\.0\.0\.1:)"), block)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", note_breach)
    yield page
    page.evaluate("location.protocol === 'http:' && localStorage.clear()")
    for tab in window.pages[1:]:
        tab.close()
    assert faults == []


@pytest.fixture
def visit(page, shop_service):
    """Open a permalink in a signed-in tab, and wait for everything on it to load."""
    page.goto(f"{shop_service.url}/healthz")
    page.evaluate("key => sessionStorage.setItem('styletwins.key', key)", shop_service.key)

    def visit(view, **query):
        page.evaluate("document.querySelector('h1')?.remove()")
        page.goto(f"{shop_service.url}/console#/{view}?{urlencode(query, doseq=True)}")
        expect(page.locator("h1")).to_be_visible()
        expect(page.locator("[aria-busy]")).to_have_count(0)

    return visit
