"""Walk through events as a running service meets them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from styletwins.domain.events import Events
from styletwins.domain.history import first_touches, seen_rows, settle
from styletwins.evaluation.metrics import LIST_LENGTH
from styletwins.evaluation.model import Model, Shopper
from styletwins.evaluation.splits import Split
from styletwins.model.arrays import Rows


class Step(NamedTuple):
    user: int
    event: Events  # of length one
    verdict: int
    listed: Rows | None  # the user's list just before the event, where one was asked for


def walk(model: Model, split: Split) -> Iterator[Step]:
    """At a liked event on an unseen item ask for a list; then apply the event, whatever it is.

    An item with no description and no past joins the catalogue with its first event.
    """
    past = split.past.dataset
    histories: dict[int, Events] = {}
    eligible = np.ones(past.n_items, bool)
    known_items = split.past.known_items
    steps = zip(split.owners.tolist(), split.verdicts.tolist(), strict=True)
    for position, (user, verdict) in enumerate(steps):
        event = split.events[position : position + 1]
        item = int(event["item"][0])
        history = histories[user] if user in histories else past.history(user)
        seen, listed = seen_rows(history), None
        if verdict > 0 and item not in seen:
            shopper = Shopper(history, past.attributes[user])
            listed = model.top(shopper, eligible[:known_items], seen, LIST_LENGTH)
        yield Step(user, event, verdict, listed)
        known_items = max(known_items, item + 1)
        model.record(first_touches(history, event))
        histories[user] = settle(np.concatenate([history, event], dtype=history.dtype))
