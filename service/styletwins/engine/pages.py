"""Turning a ranking into a page of entries, under the catalogue's rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.filters import Filter
from styletwins.engine.view import ANY_ITEM, View
from styletwins.model.arrays import NO_ROWS, Floats, Mask, Rows
from styletwins.recommender.arrangement import Best, one_per_group, reordered, varied_order
from styletwins.recommender.selection import Ranked, select

Entry: TypeAlias = dict[str, Any]
# Takes what is eligible, what is excluded, and k.
Ranking: TypeAlias = Callable[[Mask, Rows, int], Ranked]


@dataclass(frozen=True, slots=True)
class Page:
    n: int = 10
    offset: int = 0
    wanted: Filter = ANY_ITEM
    excluded: Sequence[str] = ()
    details: bool = False
    diversity: float = 0
    include_seen: bool = False


def by_scores(view: View, scores: Floats) -> Ranking:
    """Rank by a score for each row. Rows that came later than the scores go last."""
    if len(scores) < view.n_items:
        scores = np.pad(
            scores, (0, view.n_items - len(scores)), constant_values=scores.min(initial=0)
        )
    return partial(select, scores)


def ranked_page(
    view: View,
    page: Page,
    ranking: Ranking,
    left_out: Rows = NO_ROWS,
    order_of: Callable[[Rows, Floats], NDArray[np.intp]] | None = None,
) -> Ranked:
    if page.excluded:
        left_out = np.concatenate([left_out, view.rows_of(page.excluded)])
    best: Best = partial(ranking, view.eligible(page.wanted), left_out)
    if (groups := view.catalogue.groups()) is not None:
        best = one_per_group(best, groups)
    if order_of:
        best = reordered(best, order_of, page.offset)
    if page.diversity:
        embedding = view.model.recommender.embedding
        best = reordered(
            best, lambda rows, _: varied_order(embedding(rows), page.diversity), page.offset
        )
    rows, scores = best(min(page.offset + page.n, view.n_items))
    return rows[page.offset :], scores[page.offset :]


def entries_of(view: View, ranked: Ranked, details: bool) -> list[Entry]:
    ids = view.catalogue.ids
    pairs = zip(ranked[0].tolist(), ranked[1].tolist(), strict=True)
    if not details:
        return [{"item": ids[row], "score": score} for row, score in pairs]
    return [{"item": ids[row], "score": score} | details_of(view, row) for row, score in pairs]


def details_of(view: View, row: int) -> Entry:
    """The fields that a page can show. A deleted item has none."""
    item: Entry = dict(view.catalogue.item(row))
    del item["id"]
    item.pop("aliases", None)
    return {} if "deleted" in item else item
