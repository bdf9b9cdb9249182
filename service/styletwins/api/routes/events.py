"""Ratings and other signals."""

from typing import Any

from styletwins.api import metrics, parameters, replies
from styletwins.api.routing import MEGABYTE, Call, Routes
from styletwins.domain.events import Event
from styletwins.domain.schemas import EventSchema
from styletwins.engine.browser_events import admit_browser_events
from styletwins.engine.recording import delete_events
from styletwins.engine.timeline import list_events
from styletwins.store.keys import digest_of

routes = Routes()


@routes.add(
    "POST",
    "/v1/events",
    EventSchema,
    replies.Accepted,
    batch=parameters.EventBatch(),
    browser=True,
    max_body=16 * MEGABYTE,
)
def post_events(call: Call, events: list[Event]) -> Any:
    """Store one event, or a batch.

    When the reply comes, the events are durable and the user's next list reflects them. One event
    is kept per user, item and type, so resending is harmless.
    """
    for position, event in enumerate(events):
        if call.token or not event.user:
            field = f"events[{position}].user" if len(events) > 1 else "user"
            events[position] = event._replace(user=call.user(event.user, field))
    if call.token and events:
        events = admit_browser_events(call.shop, events, call.token.checked_ms)
    if events:
        call.shop.record(events)
    metrics.EVENTS.inc(len(events))
    return {"accepted": len(events)}


@routes.add(
    "GET", "/v1/events", parameters.EventPage, replies.EventList, browser=True, needs_user=True
)
def get_events(call: Call, given: dict[str, Any]) -> Any:
    """A user's events, newest first."""
    shopper = call.shop.whole_shopper(given["user"])
    return {"events": list_events(shopper, given["n"], given["offset"], given["details"])}


@routes.add("DELETE", "/v1/events", parameters.EventChoice, status=204, needs_user=True)
def delete_event(call: Call, given: dict[str, Any]) -> None:
    """Remove a user's events on one item."""
    digest = digest_of(given["user"])
    delete_events(call.shop.mirror.items, digest, given["item"], given.get("type"))
