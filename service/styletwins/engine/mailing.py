"""Every user's list, for a mailing."""

from collections.abc import Callable, Iterator

from styletwins.engine.lists import ItemList, alerts, recommendations
from styletwins.engine.pages import Entry, Page
from styletwins.engine.shop import Shop
from styletwins.engine.shopper import Shopper
from styletwins.store.store import Store
from styletwins.store.users import scan_users

_LISTS: dict[str, Callable[[Shopper, Page], ItemList]] = {
    "recommendations": recommendations,
    "alerts": alerts,
}


def every_list(store: Store, kind: str, n: int) -> Iterator[tuple[str, list[Entry]]]:
    shop, page = Shop(store), Page(n=n, details=True)
    for states in scan_users(store):
        view = shop.mirror.refresh(urgent=True)
        for state in states:
            if (user := state.user) and not state.merged_into:
                yield user["id"], _LISTS[kind](shop.shopper_of(view, state), page)["items"]
