"""From events to the labels that the solver reads: at most one for each user and item."""

from typing import TypeAlias

import numpy as np
from numba import njit, types
from numpy.typing import NDArray

from styletwins.domain.events import EVENT, Events, Kind
from styletwins.model.arrays import Floats, Longs, Mask
from styletwins.model.mmmf.layout import records
from styletwins.model.signatures import FLOATS, LONGS, MASK

# `partner` is the item in a user's labels, and the user in an item's. `ladder` is 1 + the row of
# a rating's scale, or SIGNAL for any other event, whose `level` is then 1 for and 0 against.
LABEL = np.dtype(
    [("partner", "i4"), ("weight", "f4"), ("ladder", "u1"), ("level", "u1")], align=True
)
Labels: TypeAlias = NDArray[np.void]
SIGNAL = 0
_LABELS_OUT = records(LABEL, readonly=False)

_RATING, _BOOKMARK, _CART, _PURCHASE, _VIEW, _DISMISS, _RETURN = map(int, Kind)
_KIND_WEIGHTS = np.array([1.0, 0.4, 0.3, 0.5, 0.1, -0.5, 0.0])  # by Kind
_MOST_FROM_REPEATS = 2.5


def event_weights(events: Events, starts: Longs | None = None) -> Floats:
    """Weigh the events of one history, or of the histories that begin at `starts`.

    One event speaks for each item, and the others weigh 0. A rating weighs 1, whatever its level,
    and outranks the rest. A dismissal weighs less than 0, and outranks every view and all before
    it. Otherwise the strongest sign of liking counts, growing with the logarithm of its count,
    unless it is a purchase that was then returned.
    """
    if starts is None:
        starts = np.array([0, len(events)])
    weights = np.zeros(len(events), np.float32)
    _weigh(np.ascontiguousarray(events), np.ascontiguousarray(starts, np.int64), weights)
    return weights


def labels_of(events: Events, weights: Floats, n_items: int, n_scales: int) -> Labels:
    """One label an event; those on an unknown item or scale weigh nothing."""
    labels = np.empty(len(events), LABEL)
    _label(np.ascontiguousarray(events), weights, n_items, n_scales, labels)
    return labels


def are_touches(labels: Labels) -> Floats:
    """1 for a rating of any level or a sign of liking, else 0."""
    is_touch = np.logical_and(labels["weight"], labels["ladder"] | labels["level"])
    return is_touch.astype(np.float32)


def regroup(labels: Labels, starts: Longs, n_items: int, signals: bool) -> tuple[Labels, Longs]:
    """Turn users' labels into items' labels and their starts, leaving out those of no weight."""
    kept = labels["weight"] > 0
    if not signals:
        kept &= labels["ladder"] != SIGNAL
    counts = np.bincount(labels["partner"][kept], minlength=n_items)
    item_starts = np.concatenate([[0], np.cumsum(counts)])
    by_item = np.empty(item_starts[-1], LABEL)
    _scatter(labels, starts, kept, item_starts.copy(), by_item)
    return by_item, item_starts


@njit((records(LABEL), LONGS, MASK, types.int64[::1], _LABELS_OUT), cache=True, nogil=True)
def _scatter(labels: Labels, starts: Longs, kept: Mask, ends: Longs, by_item: Labels) -> None:
    for user in range(len(starts) - 1):
        for place in range(starts[user], starts[user + 1]):
            if kept[place]:
                item = labels[place]["partner"]
                by_item[ends[item]] = labels[place]
                by_item[ends[item]]["partner"] = user
                ends[item] += 1


@njit((records(EVENT), LONGS, types.float32[::1]), cache=True, nogil=True)
def _weigh(events: Events, starts: Longs, weights: Floats) -> None:
    for user in range(len(starts) - 1):
        first, end = starts[user], starts[user + 1]
        signals = 0
        for place in range(first, end):
            if events[place]["kind"] == _RATING:
                weights[place] = 1
            else:
                signals += 1
        if not signals:
            continue
        # A hash table by item, of the place of its event of each kind; -1 stands for none.
        slots = 2 * (end - first) + 1
        items = np.full(slots, -1)
        places = np.full((slots, len(_KIND_WEIGHTS)), -1)
        for place in range(first, end):
            item = events[place]["item"]
            slot = item * 2654435761 % slots
            while items[slot] >= 0 and items[slot] != item:
                slot = (slot + 1) % slots
            items[slot] = item
            places[slot, events[place]["kind"]] = place
        for slot in range(slots):
            of_kind = places[slot]
            if items[slot] < 0 or of_kind[_RATING] >= 0:
                continue
            if of_kind[_RETURN] > of_kind[_PURCHASE]:
                of_kind[_PURCHASE] = -1
            if of_kind[_DISMISS] > max(of_kind[_BOOKMARK], of_kind[_CART], of_kind[_PURCHASE]):
                weights[of_kind[_DISMISS]] = _KIND_WEIGHTS[_DISMISS]
                continue
            strongest, most = -1, 0.0
            for kind in (_BOOKMARK, _CART, _PURCHASE, _VIEW):
                if of_kind[kind] >= 0:
                    repeats = 1 + 0.5 * np.log(max(events[of_kind[kind]]["count"], 1))
                    weight = _KIND_WEIGHTS[kind] * min(repeats, _MOST_FROM_REPEATS)
                    if weight > most:
                        strongest, most = of_kind[kind], weight
            if strongest >= 0:
                weights[strongest] = min(most, 1.0)


@njit((records(EVENT), FLOATS, types.int64, types.int64, _LABELS_OUT), cache=True, nogil=True)
def _label(events: Events, weights: Floats, n_items: int, n_scales: int, labels: Labels) -> None:
    for place in range(len(events)):
        event, label = events[place], labels[place]
        is_rating = event["kind"] == _RATING
        known = 0 <= event["item"] < n_items and (not is_rating or event["scale"] < n_scales)
        label["partner"] = event["item"] if known else 0
        label["weight"] = abs(weights[place]) if known else 0
        label["ladder"] = 1 + event["scale"] if known and is_rating else SIGNAL
        label["level"] = event["level"] if is_rating else int(weights[place] > 0)
