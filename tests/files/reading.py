"""Files read into plain values that a test can compare."""

from styletwins.domain.events import Event, Kind
from styletwins.files.events import read_events
from styletwins.files.options import ReadOptions
from styletwins.files.records import read_items


def events_of(table):
    events = []
    for owner, (at, item, count, kind, scale, level) in zip(
        table.owners, table.events.tolist(), strict=True
    ):
        on = table.scales[scale] if kind == Kind.RATING else None
        user, item_id = table.user_ids[owner], table.item_ids[item]
        events.append(Event(user, item_id, Kind(kind), at, on, level, count))
    return events


def events_in(path, **options):
    source = read_events(path, ReadOptions(**options))
    return events_of(source.whole()), source.report


def ratings_in(path, **options):
    events, _ = events_in(path, **options)
    return [(event.user, event.item, event.scale.rating_of(event.level)) for event in events]


def items_in(path, **options):
    source = read_items(path, ReadOptions(**options))
    return source.whole(), source.report


def causes(report):
    return {reject.line: reject.cause for reject in report.first_rejects}
