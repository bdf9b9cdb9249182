import re

import pytest
from playwright.sync_api import expect


def tile(page, name):
    return page.locator(".tile", has=page.locator("dt", has_text=name))


def test_counts_rates_and_latency_follow_the_service(page, visit, shop_service):
    visit("health")
    events = shop_service.client.get("/v1/status")["events"]
    expect(tile(page, "Events").locator("b")).to_have_text(f"{events:,}")
    shop_service.client.post("/v1/events", {"user": "passer-by", "item": "Boho-0", "type": "view"})
    expect(tile(page, "Events").locator("b")).to_have_text(f"{events + 1:,}")
    expect(tile(page, "Event rate").locator("b")).to_have_text(re.compile("[1-9]"))
    expect(tile(page, "Median latency").locator("b")).to_have_text(re.compile(r"\d m?s"))
    expect(tile(page, "Worker lag")).to_contain_text("running")
    expect(page.get_by_role("region", name="Latency by route")).to_contain_text("/v1/events")


def test_retraining_adds_a_generation_beside_the_trending_list(page, visit, shop_service):
    visit("health")
    newest = page.locator(".columns li").last
    before = newest.text_content()
    page.get_by_role("button", name="Retrain now").click()
    expect(newest).not_to_have_text(before, timeout=120_000)
    model = shop_service.client.get("/v1/status")["model"]
    figures = [f"{model['quality'][name]:.3f}" for name in ("ndcg", "trending_ndcg")]
    expect(newest.locator("span")).to_have_text(figures)


def test_quantiles_are_interpolated_inside_their_bucket(page, visit):
    visit("health")
    quantiles = page.evaluate("""async () => {
        const { quantile } = await import("/console/core/traffic.js");
        const buckets = { "0.1": 10, "+Inf": 40, "1.0": 39, "0.5": 30 };
        return [0.125, 0.5, 1].map((share) => quantile(buckets, share));
    }""")
    assert quantiles == pytest.approx([0.05, 0.3, 1])
