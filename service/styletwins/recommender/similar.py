"""Items like given ones: those that the same people like, or those that are taken with them."""

import numpy as np

from styletwins.model.arrays import Mask, Rows, unit_rows
from styletwins.recommender.lists import Query, allowed_of, best_of, head_of
from styletwins.recommender.selection import Ranked, select
from styletwins.recommender.tables import TRENDING, ItemTables

# A cosine from few events is mostly noise, so well-known items get a small start.
_PER_TRENDING = np.float32(0.015)
# Against a personal list, the given items count for more and popularity for less.
_TOGETHER_GAIN = np.float32(2.0)


def by_taste(tables: ItemTables, rows: Rows, eligible: Mask, exclude: Rows, k: int) -> Ranked:
    view = tables.view
    centre, trending = unit_rows(view.embedding(rows).sum(axis=0)), view.bases[TRENDING]
    if view.embeddings is not None:
        cosines = view.embeddings[: view.n_items] @ centre
        return select(cosines + _PER_TRENDING * trending, eligible, exclude, k)
    assert tables.candidates is not None
    query, allowed = view.interest.resembling(rows), allowed_of(view, eligible, exclude)
    near = tables.candidates.rows(query, None, allowed, k)
    return best_of(near, view.embed(near) @ centre + _PER_TRENDING * trending[near], k)


def together(tables: ItemTables, rows: Rows, eligible: Mask, exclude: Rows, k: int) -> Ranked:
    view = tables.view
    liking, offset = view.taste.liked_terms(tables.stranger)
    query = Query(0, _TOGETHER_GAIN * view.interest.following(rows), liking, offset, 0)
    return head_of(view, tables.candidates, query, eligible, exclude, k)
