"""Scoring and cutting a list for one query, by a scan or through the index."""

from typing import NamedTuple

import numpy as np

from styletwins.model.arrays import NO_ROWS, Floats, Mask, Rows, as_rows
from styletwins.recommender.candidates import Candidates
from styletwins.recommender.neighbours import NO_BONUSES
from styletwins.recommender.scoring import score_rows, top_rows
from styletwins.recommender.selection import Ranked, allowed_rows, select
from styletwins.recommender.tables import View


class Query(NamedTuple):
    stage: int
    interest: Floats
    liking: Floats  # logit P(liked) = item's taste · liking + offset
    offset: float
    liked_weight: float
    near: Rows = NO_BONUSES.rows
    bonuses: Floats = NO_BONUSES.sizes


def scores_of(view: View, query: Query, rows: Rows) -> Floats:
    return score_rows(*_operands(view, query), rows)


def head_of(
    view: View, candidates: Candidates | None, query: Query, eligible: Mask, exclude: Rows, k: int
) -> Ranked:
    if candidates is None:
        return top_rows(
            *_operands(view, query), np.ascontiguousarray(eligible), as_rows(exclude), k
        )
    allowed = allowed_of(view, eligible, exclude)
    rows = candidates.rows(query.interest, query.stage, allowed, k, query.near)
    return best_of(rows, scores_of(view, query, rows), k)


def allowed_of(view: View, eligible: Mask, exclude: Rows) -> Mask:
    return allowed_rows(np.ascontiguousarray(eligible), as_rows(exclude), view.n_items)


def best_of(rows: Rows, scores: Floats, k: int) -> Ranked:
    """The best `k` of rising rows."""
    places, best = select(scores, np.ones(len(rows), bool), NO_ROWS, k)
    return rows[places], best


def _operands(
    view: View, query: Query
) -> tuple[Floats, Floats, Floats, Floats, Floats, float, float, Rows, Floats]:
    stage, interest, liking, offset, weight, near, bonuses = query
    return (
        view.interest.vectors,
        interest,
        view.bases[stage],
        view.taste.items,
        liking,
        offset,
        weight,
        near,
        bonuses,
    )
