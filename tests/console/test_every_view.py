import pytest
from playwright.sync_api import expect

from tests.console.shop import HTML, HTML_ITEM, HTML_USER


@pytest.fixture
def html_views(shop_service):
    """Each view that shows the item full of HTML."""
    breakdown = shop_service.client.get("/v1/tastes/breakdown", item=HTML_ITEM["id"])["tastes"]
    tastes = [share["taste"] for share in breakdown[:2]]
    return [
        ("try", {"user": HTML_USER, "q": "trojan"}),
        ("tastes", {}),
        ("taste", {"taste": tastes[0]}),
        ("mix", {"taste": tastes}),
        ("item", {"item": HTML_ITEM["id"]}),
    ]


def assert_nothing_injected(page):
    assert page.evaluate("typeof window.injected") == "undefined"
    assert page.locator("[onerror], a[href^='javascript'], img[src*='injected']").count() == 0


def test_html_stays_text(page, visit, html_views):
    for view, query in html_views:
        visit(view, **query)
        expect(page.locator("main")).to_contain_text(HTML_ITEM["title"])
        expect(page.get_by_role("alert")).to_have_count(0)
        assert_nothing_injected(page)
    expect(page.locator(".facts")).to_contain_text(HTML_ITEM["url"])

    visit("try", user=HTML_USER, q=f"zzz{HTML}")
    expect(page.locator("h1")).to_have_text(f"Shopping as {HTML_USER}")
    assert_nothing_injected(page)

    visit("tastes")
    page.get_by_role("combobox").fill("troj")
    page.get_by_role("option", name=HTML_ITEM["title"]).click()
    expect(page.locator(".page-head code")).to_have_text(HTML_ITEM["id"])
    assert_nothing_injected(page)


def test_html_after_a_web_address_stays_inside_it(page, visit, shop_service):
    address = f"{shop_service.url}/missing{HTML}"
    item = {"id": "linked", "url": address, "image": address, "available": False}
    shop_service.client.put("/v1/items", item)
    visit("item", item="linked")
    expect(page.locator(".facts a")).to_have_attribute("href", address)
    expect(page.locator(".facts .monogram")).to_be_visible()
    assert_nothing_injected(page)


def test_every_view_fits_a_phone(page, visit, html_views):
    page.set_viewport_size({"width": 360, "height": 740})
    for view, query in [*html_views, ("health", {})]:
        visit(view, **query)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
