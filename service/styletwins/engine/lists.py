"""The item lists that come from the model."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.errors import NotFoundError, quoted
from styletwins.engine.pages import (
    Entry,
    Page,
    Ranking,
    by_scores,
    details_of,
    entries_of,
    ranked_page,
)
from styletwins.engine.shopper import Shopper
from styletwins.engine.view import View
from styletwins.model.arrays import NO_ROWS, Floats, Rows
from styletwins.recommender.arrangement import blended_order
from styletwins.recommender.selection import Ranked

ItemList = dict[str, Any]

# How far a shopper's taste reorders the items similar to another.
_SIMILAR_STRENGTH = 0.4


def recommendations(shopper: Shopper, page: Page, explain: bool = False) -> ItemList:
    ranked = unseen_page(
        shopper, page, partial(shopper.view.model.recommender.top, shopper.profile)
    )
    reply = item_list(shopper, ranked, page)
    if explain:
        _add_reasons(shopper, ranked[0], reply["items"], page.details)
    return reply


def alerts(shopper: Shopper, page: Page) -> ItemList:
    ranking = partial(shopper.view.model.recommender.alerts, shopper.profile)
    return item_list(shopper, unseen_page(shopper, page, ranking), page)


def onboarding(shopper: Shopper, page: Page) -> ItemList:
    ranking = partial(shopper.view.model.recommender.onboarding, shopper.profile)
    return item_list(shopper, unseen_page(shopper, page, ranking), page)


def popular(view: View, page: Page, by: Literal["trending", "all_time"]) -> ItemList:
    ranking = by_scores(view, view.model.recommender.popularity(by))
    return item_list(Shopper(view), ranked_page(view, page, ranking), page)


def similar(
    shopper: Shopper, page: Page, names: Sequence[str], by: Literal["taste", "content", "together"]
) -> ItemList:
    view, recommender = shopper.view, shopper.view.model.recommender
    rows = view.rows_of(names)
    if not len(rows):
        raise NotFoundError(f"there is no item {quoted(names[0])}", {"item": names[0]})
    if by == "content" or not view.model.generation:
        ranking = by_scores(view, view.catalogue.similar_scores(rows))
    else:
        ranking = partial(recommender.similar, rows, by)

    def personal_order(block: Rows, scores: Floats) -> NDArray[np.intp]:
        return blended_order(scores, recommender.score(shopper.profile, block), _SIMILAR_STRENGTH)

    order_of = None if shopper.profile is None else personal_order
    return item_list(shopper, ranked_page(view, page, ranking, rows, order_of), page)


def unseen_page(shopper: Shopper, page: Page, ranking: Ranking) -> Ranked:
    return ranked_page(shopper.view, page, ranking, NO_ROWS if page.include_seen else shopper.seen)


def item_list(shopper: Shopper, ranked: Ranked, page: Page) -> ItemList:
    return {"items": entries_of(shopper.view, ranked, page.details), "source": shopper.source}


def _add_reasons(shopper: Shopper, rows: Rows, entries: list[Entry], details: bool) -> None:
    view = shopper.view
    reasons = view.model.recommender.explain(
        shopper.history, shopper.scales, shopper.attributes, rows
    )
    on_offer = view.eligible()
    for entry, causes in zip(entries, reasons, strict=True):
        entry["because"] = [
            {"item": view.catalogue.ids[row], "weight": float(weight)}
            | (details_of(view, row) if details else {})
            for row, weight in causes
            if row < len(on_offer) and on_offer[row]
        ]
