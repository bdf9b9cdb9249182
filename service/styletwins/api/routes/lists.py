"""Lists of items, and predicted ratings."""

from functools import partial
from typing import Any

from styletwins.api import parameters, replies
from styletwins.api.routing import MEGABYTE, Call, Routes
from styletwins.engine import lists, searching
from styletwins.engine.predictions import predict
from styletwins.engine.shopper import Visitor

routes = Routes()
_list = partial(routes.add, "GET POST", gives=replies.ItemList, browser=True, max_body=4 * MEGABYTE)


@_list("/v1/recommendations", parameters.Recommendations)
def recommendations(call: Call, given: dict[str, Any]) -> Any:
    """The best items for a user. An unknown user gets the popular list."""
    if "events" in given or "attributes" in given:
        view, _ = call.shop.read(())
        attributes = {k: v for k, v in given.get("attributes", {}).items() if v is not None}
        visitor = Visitor(view, given.get("events", ()), attributes)
        return lists.recommendations(visitor, given["page"], given["explain"])
    shopper = call.shop.shopper(call.user(given.get("user")))
    return lists.recommendations(shopper, given["page"], given["explain"])


@routes.add("POST", "/v1/rerank", parameters.Rerank, replies.ItemList, browser=True)
def rerank(call: Call, given: dict[str, Any]) -> Any:
    """Blend a search engine's order with the user's taste.

    Every id comes back once, as sent. Unknown ids keep their places; unavailable items go last.
    """
    shopper = call.shop.shopper(given.get("user"))
    return searching.rerank(shopper, given["items"], given["strength"], given.get("q"))


@_list("/v1/search", parameters.Search)
def search(call: Call, given: dict[str, Any]) -> Any:
    """Text matches in the catalogue, in personal order. An exact title comes first."""
    shopper = call.shop.shopper(given.get("user"))
    return searching.search(shopper, given["page"], given["q"], given["prefix"], given["strength"])


@_list("/v1/similar", parameters.Similar)
def similar(call: Call, given: dict[str, Any]) -> Any:
    """Items like one item or a cart: by who likes them, by description, or by what goes along."""
    shopper = call.shop.shopper(given.get("user"))
    return lists.similar(shopper, given["page"], given["item"], given["by"])


@_list("/v1/popular", parameters.Popular)
def popular(call: Call, given: dict[str, Any]) -> Any:
    """The same list for everyone."""
    return lists.popular(call.shop.read(())[0], given["page"], given["by"])


@_list("/v1/onboarding", parameters.PersonalListing)
def onboarding(call: Call, given: dict[str, Any]) -> Any:
    """Varied, well-known items whose ratings would tell most about this user."""
    return lists.onboarding(call.shop.shopper(given.get("user")), given["page"])


@_list("/v1/alerts", parameters.PersonalListing, needs_user=True)
def alerts(call: Call, given: dict[str, Any]) -> Any:
    """Only items sure enough to be worth a notice; often none."""
    return lists.alerts(call.shop.shopper(given["user"]), given["page"])


@routes.add(
    "POST",
    "/v1/predictions",
    parameters.Predictions,
    replies.PredictionList,
    browser=True,
    max_body=16 * MEGABYTE,
)
def predictions(call: Call, given: dict[str, Any]) -> Any:
    """For each pair: the likeliest rating, the mean rating, and the chance that it is liked."""
    pairs = [
        (call.user(pair.get("user"), f"pairs[{position}].user"), pair["item"])
        for position, pair in enumerate(given["pairs"])
    ]
    return {"predictions": predict(call.shop, pairs, given["scale"])}
