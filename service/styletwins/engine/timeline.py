"""A user's own events, newest first."""

from typing import Any

from styletwins.domain.events import KIND_NAMES, Kind
from styletwins.domain.times import UNKNOWN_TIME, format_time
from styletwins.engine.pages import details_of
from styletwins.engine.shopper import Shopper


def list_events(shopper: Shopper, n: int, offset: int, details: bool) -> list[dict[str, Any]]:
    view, user, listed = shopper.view, shopper.user, []
    if user is None:
        return []
    for at, row, count, kind, scale_row, level in shopper.history[::-1][offset:][:n].tolist():
        event = {"user": user["id"], "item": view.catalogue.ids[row], "type": KIND_NAMES[kind]}
        fields: dict[str, Any] = {"count": count}
        if kind == Kind.RATING:
            scale = view.scales[scale_row]
            fields = {"rating": scale.rating_of(level), "scale": str(scale)}
        fields["at"] = None if at == UNKNOWN_TIME else format_time(at)
        listed.append(event | fields | (details_of(view, row) if details else {}))
    return listed
