"""Text search and re-ranking, in personal order."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from styletwins.catalogue.search import EXACT
from styletwins.engine.lists import ItemList, item_list
from styletwins.engine.pages import Page, ranked_page
from styletwins.engine.shopper import Shopper
from styletwins.model.arrays import Mask, Rows
from styletwins.recommender.arrangement import blended_order
from styletwins.recommender.selection import Ranked, select

# An id, alone or with the search engine's score.
Candidate: TypeAlias = str | tuple[str, float]


def search(shopper: Shopper, page: Page, query: str, prefix: bool, strength: float) -> ItemList:
    """Better kinds of match come first. Within a kind, the order is personal."""
    view, score = shopper.view, shopper.view.model.recommender.score
    matches, tiers = view.catalogue.search(query, prefix)
    known = matches < view.n_items
    matches, tiers = matches[known], tiers[known]
    scores = score(shopper.profile, matches)
    if shopper.profile is not None and strength < 1:
        scores = strength * scores + (1 - strength) * score(None, matches)
    if len(scores):
        scores += (np.ptp(scores) + 1) * tiers

    def ranking(eligible: Mask, exclude: Rows, k: int) -> Ranked:
        allowed = eligible[matches]
        if len(exclude):
            allowed &= ~np.isin(matches, exclude)
        places, best = select(scores, allowed, exclude[:0], k)
        return matches[places], best

    return item_list(shopper, ranked_page(view, page, ranking), page)


def rerank(
    shopper: Shopper, candidates: Sequence[Candidate], strength: float, query: str | None
) -> ItemList:
    """Unknown ids keep their places, unavailable items go last, and an exact title goes first."""
    view = shopper.view
    engine_scores = _first_scores(candidates)
    names = list(engine_scores)
    rows = view.places_of(names)
    (known,) = (rows >= 0).nonzero()
    is_offered = view.eligible()[rows[known]]
    movable = known[is_offered]
    if None in engine_scores.values():
        given = -movable.astype(float)
    else:
        given = np.array(list(engine_scores.values()), float)[movable]
    personal = view.model.recommender.score(shopper.profile, rows[movable])
    order = movable[blended_order(given, personal, strength)]
    if query:
        matches, tiers = view.catalogue.search(query)
        order = order[np.argsort(~np.isin(rows[order], matches[tiers == EXACT]), kind="stable")]
    shown = order.tolist()
    if len(shown) < len(names):
        for place in np.flatnonzero(rows < 0).tolist():
            shown.insert(place, place)
        shown += known[~is_offered].tolist()
    count = len(shown)
    return {
        "items": [
            {"item": names[place], "score": (count - rank) / count}
            for rank, place in enumerate(shown)
        ],
        "source": shopper.source,
    }


def _first_scores(candidates: Sequence[Any]) -> dict[str, float | None]:
    """Each id once, in the order sent."""
    if tuple not in map(type, candidates):
        return dict.fromkeys(candidates)
    scores: dict[str, float | None] = {}
    for candidate in candidates:
        scores.setdefault(*((candidate, None) if isinstance(candidate, str) else candidate))
    return scores
