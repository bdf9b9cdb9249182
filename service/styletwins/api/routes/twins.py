"""StyleTwins: the nearest users."""

from functools import partial
from typing import Any

from styletwins.api import parameters, replies
from styletwins.api.routing import Call, Routes
from styletwins.engine import twins
from styletwins.store.keys import digest_of

routes = Routes()
_add = partial(routes.add, needs_user=True)


@_add("GET POST", "/v1/twins", parameters.Twins, replies.TwinList, browser=True)
def nearest(call: Call, given: dict[str, Any]) -> Any:
    """The users whose taste is nearest. A token sees only public handles."""
    shopper = call.shop.shopper(given["user"])
    return {"twins": twins.twins(call.shop.store, shopper, given["n"], bool(call.token))}


@_add("GET POST", "/v1/twins/match", parameters.Match, replies.Similarity)
def match(call: Call, given: dict[str, Any]) -> Any:
    """How alike two users are, from -1 to 1. It is 0 if either has no signal."""
    view, states = call.shop.read([digest_of(given["user"]), digest_of(given["other"])])
    shopper, other = (call.shop.shopper_of(view, state) for state in states)
    return {"similarity": twins.similarity(shopper, other)}


@_add("GET POST", "/v1/twins/picks", parameters.PersonalListing, replies.ItemList, browser=True)
def picks(call: Call, given: dict[str, Any]) -> Any:
    """What the user's twins like. When that runs out, recommendations follow with score 0."""
    return twins.picks(call.shop.store, call.shop.shopper(given["user"]), given["page"])
