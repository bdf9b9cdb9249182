"""Tastes that people can read."""

from typing import Any

from styletwins.api import parameters, replies
from styletwins.api.routing import Call, Routes
from styletwins.engine import tastes

routes = Routes()


@routes.add("GET", "/v1/tastes", gives=replies.TasteList, browser=True)
def list_tastes(call: Call, _: dict[str, Any]) -> Any:
    """Every taste, with a label and five exemplars. Empty until the first training."""
    return {"tastes": tastes.list_tastes(call.shop.read(())[0])}


@routes.add("GET", "/v1/tastes/breakdown", parameters.Breakdown, replies.TasteList, browser=True)
def breakdown(call: Call, given: dict[str, Any]) -> Any:
    """An item or a user as shares of the tastes, largest first."""
    if "item" in given:
        return {"tastes": tastes.item_breakdown(call.shop.read(())[0], given["item"])}
    user = call.user(given.get("user"), "item or user")
    return {"tastes": tastes.user_breakdown(call.shop.shopper(user))}


@routes.add("GET POST", "/v1/tastes/mix", parameters.Mix, replies.ItemList, browser=True)
def mix(call: Call, given: dict[str, Any]) -> Any:
    """The items nearest to a blend of tastes."""
    return tastes.mix(call.shop.read(())[0], given["page"], given["taste"])
