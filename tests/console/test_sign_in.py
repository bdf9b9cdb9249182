import pytest
from playwright.sync_api import expect

from tests.support.service import Service


def test_the_link_signs_in_and_the_key_leaves_the_address(page, shop_service):
    page.goto(f"{shop_service.url}/console#key={shop_service.key}")
    expect(page.locator("h1")).to_have_text("Shopping as someone new")
    assert shop_service.key not in page.url
    assert page.evaluate("localStorage.length") == 0

    page.get_by_role("button", name="Sign out").click()
    page.reload()
    expect(page.locator("h1")).to_have_text("Sign in")


@pytest.mark.parametrize("wrong", ["not-the-key", "ключ"])
def test_a_permalink_outlasts_a_wrong_key(page, shop_service, wrong):
    sent = []
    page.on("request", lambda request: sent.append(request.headers.get("authorization")))
    page.goto(f"{shop_service.url}/console#/health")
    page.get_by_label("API key").fill(wrong)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That key was not accepted.")

    page.get_by_label("API key").fill(shop_service.key)
    page.get_by_label("Stay signed in").check()
    page.get_by_role("button", name="Open the console").click()
    expect(page.locator("h1")).to_have_text("Health")
    # A late refusal of a request with no key would wipe the form while it is being filled in.
    assert {*sent} <= {None, f"Bearer {wrong}", f"Bearer {shop_service.key}"}
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.locator("h1")).to_have_text("Health")


def test_from_an_empty_store_to_first_data_to_an_outage(page, tmp_path):
    with Service(tmp_path, "--no-worker") as service:
        page.goto(f"{service.url}/console#key={service.key}")
        expect(page.locator("main")).to_contain_text("styletwins import events")
        page.get_by_role("link", name="Health").click()
        expect(page.locator("main")).to_contain_text("no worker")
        expect(page.locator("main")).to_contain_text("No model has been trained yet.")

        page.get_by_role("link", name="Tastes").click()
        expect(page.locator("h1")).to_have_text("This store is empty")
        service.client.post("/v1/events", {"user": "ada", "item": "sku-1", "rating": 5})
        expect(page.locator("main")).to_contain_text("No tastes yet.")
        page.get_by_role("link", name="Try it").click()
        picks = page.get_by_role("region", name="Recommendations")
        expect(picks).to_contain_text("sku-1")

    picks.get_by_label("5 stars").click()
    expect(page.get_by_role("alert").first).to_contain_text("The service did not answer.")
    expect(picks.locator(".lit")).to_have_count(0)
    page.get_by_role("link", name="Health").click()
    expect(page.get_by_role("button", name="Try again")).to_be_visible()


def test_swagger_ui_renders_offline(page, shop_service):
    page.goto(f"{shop_service.url}/docs")
    expect(
        page.locator(".opblock-summary-path", has_text="/v1/recommendations").first
    ).to_be_visible()
    expect(page.get_by_role("button", name="Authorize").first).to_be_visible()
