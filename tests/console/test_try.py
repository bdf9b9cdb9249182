import re

from playwright.sync_api import expect


def region(page, name):
    return page.get_by_role("region", name=name)


def test_ratings_change_the_list_its_reasons_the_twins_and_the_profile(page, visit, shop_service):
    visit("try", q="preppy")
    picks = region(page, "Recommendations")
    expect(picks).to_contain_text("What is trending")
    for done, title in enumerate(["Preppy boots 0", "Preppy coat 1", "Preppy dress 2"], 1):
        page.get_by_role("searchbox").fill(title)
        rating = region(page, "Personal order").get_by_label(f"Rate {title}", exact=True)
        rating.get_by_label("5 stars").click()
        expect(region(page, "Latest activity").locator(".lit")).to_have_count(5 * done)

    expect(picks.locator(".card > a").first).to_contain_text("Preppy")
    expect(picks.locator(".reason").first).to_contain_text("Because of Preppy")
    expect(region(page, "Style twins").get_by_role("link").first).to_contain_text("Preppy-fan")
    expect(region(page, "Taste profile").get_by_role("link").first).to_contain_text("Preppy")

    page.get_by_label("Remove the rating of Preppy coat 1").click()
    expect(region(page, "Latest activity").get_by_role("listitem")).to_have_count(2)
    user = re.search(r"user=([\w-]+)", page.url)[1]
    assert len(shop_service.client.get("/v1/events", user=user)["events"]) == 2
    page.get_by_role("button", name="Erase this shopper").click()
    expect(region(page, "Latest activity")).to_contain_text("Nothing yet.")
    assert shop_service.client.request("GET", "/v1/users", user=user).status_code == 404


def test_search_shows_both_orders_and_has_a_permalink(page, visit, shop_service):
    visit("try", user="Sporty-fan-3")
    page.get_by_role("searchbox").fill("boots")
    expect(region(page, "Personal order").locator(".name").first).to_contain_text("Sporty boots")
    page.reload()
    for name, user in [("Plain order", None), ("Personal order", "Sporty-fan-3")]:
        reply = shop_service.client.get("/v1/search", q="boots", user=user, n=6, details="true")
        titles = [entry["title"] for entry in reply["items"]]
        expect(region(page, name).locator(".name")).to_have_text(titles)
    expect(page.locator(".rise").first).to_be_visible()


def test_any_shopper_can_be_taken_on(page, visit):
    visit("try")
    page.get_by_label("Shopper’s id").fill("Boho-fan-4")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Shopping as Boho-fan-4")
    region(page, "Style twins").get_by_role("link").first.click()
    expect(page.locator("h1")).to_have_text(re.compile(r"Boho-fan-(?!4$)"))
    twin = page.locator("h1").inner_text()
    page.get_by_role("button", name="Random shopper").click()
    expect(page.locator("h1")).not_to_have_text(twin)
    page.get_by_role("button", name="New shopper").click()
    expect(page.locator("h1")).to_have_text("Shopping as someone new")


def test_questions_stay_while_answered_until_others_are_asked_for(page, visit):
    visit("try")
    shelf = region(page, "Rate a few")
    asked = shelf.locator(".name").all_text_contents()
    shelf.get_by_label("4 stars").first.click()
    expect(region(page, "Latest activity")).to_contain_text(asked[0])
    expect(shelf.locator(".name")).to_have_text(asked)
    expect(shelf.locator(".lit")).to_have_count(4)
    shelf.get_by_role("button", name="Show others").click()
    expect(shelf.locator(".lit")).to_have_count(0)
    assert not set(asked) & set(shelf.locator(".name").all_text_contents())


def test_rating_by_keyboard_keeps_the_place_in_the_list(page, visit):
    visit("try")
    card = region(page, "Recommendations").locator(".card").first
    title = card.locator(".name").first.text_content()
    card.get_by_role("link").first.focus()
    for key in ["Tab", "ArrowRight", "ArrowRight", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    activity = region(page, "Latest activity")
    expect(activity.locator(".lit")).to_have_count(4)
    expect(card.locator(".name").first).not_to_have_text(title)
    expect(card.get_by_label("1 star")).to_be_focused()
    page.keyboard.press("2")
    expect(activity.locator(".lit")).to_have_count(6)
