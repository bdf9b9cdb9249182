"""The limits on events that a browser posts with a token."""

from collections.abc import Sequence

from styletwins.domain.errors import (
    ForbiddenError,
    InvalidInputError,
    RateLimitedError,
    quoted,
)
from styletwins.domain.events import Event, Kind
from styletwins.domain.scales import DEFAULT_SCALE
from styletwins.engine.shop import Shop
from styletwins.store.keys import digest_of
from styletwins.store.users import spend_allowance

MAX_BATCH = 50
MAX_PER_MINUTE = 300


def admit_browser_events(shop: Shop, events: Sequence[Event], now_ms: int) -> list[Event]:
    """Return one user's events at the server's time, if a browser may post them all."""
    if len(events) > MAX_BATCH:
        raise InvalidInputError.of("events", f"a token may post {MAX_BATCH} at a time")
    view, _ = shop.read(())
    for event in events:
        if event.kind in (Kind.PURCHASE, Kind.RETURN):
            raise ForbiddenError("purchases and returns need the API key, not a token")
        row = view.row_of(event.item)
        if row is None or "deleted" in view.catalogue.item(row):
            raise InvalidInputError.of("item", f"there is no item {quoted(event.item)}")
        if event.scale and event.scale not in (DEFAULT_SCALE, *view.scales):
            raise InvalidInputError.of("scale", f"a token cannot add the scale {event.scale}")
    if spend_allowance(shop.store, digest_of(events[0].user), len(events), 60) > MAX_PER_MINUTE:
        raise RateLimitedError(f"a user's tokens may post {MAX_PER_MINUTE} events a minute")
    return [event._replace(at=now_ms) for event in events]
