from playwright.sync_api import expect


def test_every_taste_is_shown_with_its_exemplars(page, visit, shop_service):
    tastes = shop_service.client.get("/v1/tastes")["tastes"]
    visit("tastes")
    expect(page.locator(".taste h2 a")).to_have_text([taste["label"] for taste in tastes])
    titles = [entry["title"] for taste in tastes for entry in taste["exemplars"]]
    assert len(titles) == 5 * len(tastes)
    expect(page.locator(".taste .name")).to_have_text(titles)
    expect(page.locator(".taste img").first).to_be_visible()

    page.locator(".taste h2 a").nth(1).click()
    expect(page.get_by_role("region", name="Exemplars").locator(".name")).to_have_text(titles[5:10])
    page.get_by_role("link", name="Mix with another").click()
    expect(page.get_by_role("checkbox").nth(1)).to_be_checked()


def test_an_item_is_found_by_keyboard_and_its_exemplars_lead_on(page, visit):
    visit("tastes")
    page.get_by_role("combobox").press_sequentially("sporty dre")
    expect(page.get_by_role("option").nth(1)).to_contain_text("Sporty dress")
    title = page.get_by_role("option").nth(1).text_content()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(title)

    breakdown = page.get_by_role("region", name="Breakdown")
    expect(breakdown.get_by_role("img")).to_be_visible()
    expect(breakdown.locator(".meter > div").first).to_contain_text("Sporty")
    exemplar = breakdown.locator(".chips a").filter(has_not_text=title).first
    other = exemplar.text_content()
    exemplar.click()
    expect(page.locator("h1")).to_have_text(other)
    page.go_back()
    expect(page.locator("h1")).to_have_text(title)


def test_a_mix_holds_three_tastes_at_most_and_has_a_permalink(page, visit, shop_service):
    visit("mix")
    for taste in range(4):
        page.get_by_role("checkbox").nth(taste).check()
    expect(page.get_by_role("checkbox").first).not_to_be_checked()
    items = shop_service.client.get("/v1/tastes/mix", taste=[1, 2, 3], n=15, details="true")[
        "items"
    ]
    names = page.get_by_role("region", name="The blend").locator(".name")
    expect(names).to_have_text([entry["title"] for entry in items])
    page.reload()
    expect(names).to_have_text([entry["title"] for entry in items])
    page.get_by_role("button", name="Surprise me").click()
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)


def test_dead_links_say_so(page, visit):
    visit("item", item="no-such-item")
    expect(page.get_by_role("alert")).to_contain_text("no-such-item")
    visit("taste", taste=99)
    expect(page.locator("h1")).to_have_text("No such taste")
