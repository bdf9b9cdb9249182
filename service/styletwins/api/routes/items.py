"""The catalogue."""

from functools import partial
from typing import Any

from styletwins.api import parameters, replies
from styletwins.api.routing import MEGABYTE, Call, Routes
from styletwins.domain.schemas import ItemSchema
from styletwins.engine import items

_DEFAULTS = {"categories": [], "tags": [], "attributes": {}, "aliases": [], "available": True}

routes = Routes()
_write = partial(
    routes.add,
    path="/v1/items",
    takes=ItemSchema,
    gives=replies.Accepted,
    batch=parameters.ItemBatch(),
    max_body=32 * MEGABYTE,
)


@_write("PUT")
def put_items(call: Call, given: list[dict[str, Any]]) -> Any:
    """Create items or replace their descriptions. Their events are kept."""
    items.put_items(call.shop.mirror.items, given)
    return {"accepted": len(given)}


@_write("PATCH")
def patch_items(call: Call, given: list[dict[str, Any]]) -> Any:
    """Change only the fields given.

    `attributes` are merged, and null removes a field or an attribute. If an item is unknown or
    deleted, the reply is 404 and nothing changes.
    """
    items.patch_items(call.shop.mirror.items, given)
    return {"accepted": len(given)}


@routes.add("GET", "/v1/items", parameters.OfItem, ItemSchema)
def get_item(call: Call, given: dict[str, Any]) -> Any:
    """One item, by its id or an alias."""
    item = items.get_item(call.shop.mirror.items, given["item"])
    return {"id": item["id"], **_DEFAULTS, **item}


@routes.add("DELETE", "/v1/items", parameters.OfItem, status=204)
def delete_item(call: Call, given: dict[str, Any]) -> None:
    """Take an item off every route. Only PUT brings it back."""
    items.delete_item(call.shop.mirror.items, given["item"])
