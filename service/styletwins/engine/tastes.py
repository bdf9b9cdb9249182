"""The shop's readable tastes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.errors import NotFoundError, quoted
from styletwins.engine.lists import ItemList, item_list
from styletwins.engine.pages import Page, by_scores, entries_of, ranked_page
from styletwins.engine.shopper import Shopper
from styletwins.engine.view import View

_EXEMPLARS = Page(n=5, details=True)


def list_tastes(view: View) -> list[dict[str, Any]]:
    tastes = view.model.tastes
    listed = []
    for taste, label in enumerate(tastes.labels):
        ranked = ranked_page(view, _EXEMPLARS, partial(tastes.exemplars, taste))
        listed.append({"taste": taste, "label": label, "exemplars": entries_of(view, ranked, True)})
    return listed


def item_breakdown(view: View, name: str) -> list[dict[str, Any]]:
    row = view.row_of(name)
    if row is None or "deleted" in (item := view.catalogue.item(row)):
        raise NotFoundError(f"there is no item {quoted(name)}", {"item": name})
    tastes = view.model.tastes
    return _shares(view, tastes.of_item(row, item)) if tastes.count else []


def user_breakdown(shopper: Shopper) -> list[dict[str, Any]]:
    view, tastes = shopper.view, shopper.view.model.tastes
    if not tastes.count:
        return []
    return _shares(view, tastes.of_user(shopper.history, shopper.scales, view.catalogue.item))


def mix(view: View, page: Page, tastes: Sequence[int]) -> ItemList:
    ranking = by_scores(view, view.model.tastes.mix_scores(tastes))
    return item_list(Shopper(view), ranked_page(view, page, ranking), page)


def _shares(view: View, shares: NDArray[np.float64]) -> list[dict[str, Any]]:
    labels = view.model.tastes.labels
    return [
        {"taste": taste, "label": labels[taste], "share": float(shares[taste])}
        for taste in np.argsort(-shares, kind="stable").tolist()
        if shares[taste] > 0
    ]
