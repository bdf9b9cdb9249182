"""Putting a generated shop into a store."""

from styletwins.demo.shop import Shop
from styletwins.engine.bulk import import_events, import_items, import_users
from styletwins.store.store import Store


def load_shop(store: Store, shop: Shop) -> None:
    import_items(store, shop.items)
    import_users(store, shop.users)
    import_events(store, shop.events, lambda _: None)
