"""Users, merging, erasure and tokens."""

from typing import Any

from styletwins.api import parameters, replies
from styletwins.api.routing import MEGABYTE, Call, Routes
from styletwins.domain.schemas import UserSchema
from styletwins.domain.times import format_time
from styletwins.engine import accounts
from styletwins.engine.erasure import erase_user
from styletwins.engine.merging import merge_users
from styletwins.store.store import Store

routes = Routes()


def _writable(call: Call) -> Store:
    """The store, unless its head says that it is being restored."""
    call.shop.read(())
    return call.shop.store


@routes.add(
    "PUT",
    "/v1/users",
    UserSchema,
    replies.Accepted,
    batch=parameters.UserBatch(),
    max_body=16 * MEGABYTE,
)
def put_users(call: Call, given: list[dict[str, Any]]) -> Any:
    """Create users or replace their descriptions. Their events are kept."""
    accounts.put_users(_writable(call), given)
    return {"accepted": len(given)}


@routes.add("GET", "/v1/users", parameters.OfUser, replies.UserFacts, needs_user=True)
def get_user(call: Call, given: dict[str, Any]) -> Any:
    """One user, with counts of their events."""
    return accounts.get_user(call.shop.store, given["user"])


@routes.add("DELETE", "/v1/users", parameters.OfUser, status=204, needs_user=True)
def delete_user(call: Call, given: dict[str, Any]) -> None:
    """Erase a user and the ids merged into them.

    Their tokens end, and events dated before now do not bring them back.
    """
    erase_user(_writable(call), given["user"])


@routes.add("GET", "/v1/users/sample", parameters.Sample, replies.UserList)
def sample_users(call: Call, given: dict[str, Any]) -> Any:
    """Some recently active users."""
    return {"users": accounts.sample_users(call.shop.store, given["n"])}


@routes.add("POST", "/v1/users/merge", parameters.Merge, replies.UserFacts)
def merge(call: Call, given: dict[str, Any]) -> Any:
    """Move a guest's events to the user they signed in as. Safe to repeat.

    From then on the guest's id means that user.
    """
    merge_users(_writable(call), given["guest"], given["into"])
    return accounts.get_user(call.shop.store, given["into"])


@routes.add("POST", "/v1/tokens", parameters.TokenRequest, replies.IssuedToken, needs_user=True)
def issue_token(call: Call, given: dict[str, Any]) -> Any:
    """A token that lets a browser read lists and post small batches of events for one user."""
    token, expires_ms = call.access.issue(given["user"], given["ttl"])
    return {"token": token, "expires_at": format_time(expires_ms)}
