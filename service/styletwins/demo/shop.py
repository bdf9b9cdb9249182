"""A fashion shop generated from a seed. None of its garments, brands or shoppers is real."""

from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from styletwins.demo.products import HISTORY_DAYS, generate_products
from styletwins.demo.shoppers import DAY_MS, generate_events, generate_shopper
from styletwins.domain.events import EventTable
from styletwins.domain.records import Item, User
from styletwins.domain.times import now_ms


@dataclass(frozen=True)
class Shop:
    items: list[Item]  # an item's first tag is its style
    users: list[User]
    events: EventTable  # oldest first


def generate_shop(
    seed: int = 1, n_items: int = 2000, n_users: int = 5000, until_ms: int | None = None
) -> Shop:
    """The events cover the half year up to `until_ms`, by default the start of today."""
    rng = np.random.default_rng(seed)
    if until_ms is None:
        until_ms = now_ms() // DAY_MS * DAY_MS
    first_ms = until_ms - HISTORY_DAYS * DAY_MS
    products = generate_products(rng, n_items)
    shoppers = [generate_shopper(rng, number) for number in range(1, n_users + 1)]
    events = [e for each in shoppers for e in generate_events(rng, each, products, first_ms)]
    events.sort(key=attrgetter("at"))
    return Shop(products.items, [each.user for each in shoppers], EventTable.of(events))
