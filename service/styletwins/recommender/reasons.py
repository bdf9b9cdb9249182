"""Why an item is on a list. The parts of a profile are sums over events, so shares can be read."""

from collections.abc import Sequence

import numpy as np

from styletwins.domain.events import Events, Kind
from styletwins.domain.scales import Scale
from styletwins.model import blend
from styletwins.model.arrays import Floats, Rows
from styletwins.model.touches import LIKED, Touches
from styletwins.recommender.tables import ItemTables

_MOST = 3


def heaviest(
    tables: ItemTables,
    events: Events,
    touches: Touches,
    features: Floats | None,
    scales: Sequence[Scale],
    rows: Rows,
) -> list[list[tuple[int, float]]]:
    """For each row, the touched items that add most to its rank score."""
    if not len(events):
        return [[] for _ in rows]
    view, weights = tables.view, tables.weights[blend.stage_of(len(touches.items))]
    shares = view.interest.shares(touches, weights[blend.BY_CHANNEL], rows)
    shares += tables.neighbours.shares(touches, weights[blend.BY_NEIGHBOURS], rows)
    liking, offset = view.taste.liked_terms(view.taste.solve(events, scales, features))
    # The slope of log P(liked) in its logit is 1 − P(liked).
    slopes = 0.5 - 0.5 * np.tanh(0.5 * (view.taste.items[rows] @ liking + offset))
    by_event = view.taste.shares(events, scales, features, rows) * slopes * weights[blend.BY_LIKED]
    order = np.argsort(touches.items)
    np.add.at(shares, order[touches.items.searchsorted(events["item"], sorter=order)], by_event)
    # "Because you disliked that" is no reason to a shopper, and no item is a reason for itself.
    shares[(touches.pulls <= 0)[:, None] | (touches.items[:, None] == rows)] = 0
    # Nor is a middling rating, while something that they liked will do.
    rated = np.isin(touches.items, events["item"][events["kind"] == Kind.RATING.value])
    liked = touches.pulls >= LIKED
    shares[(rated & ~liked)[:, None] & (shares[liked] > 0).any(axis=0)] = 0
    best = np.argsort(-shares.T, axis=1, kind="stable")[:, :_MOST]
    named = zip(
        touches.items[best].tolist(), np.take_along_axis(shares.T, best, 1).tolist(), strict=True
    )
    return [[each for each in zip(*pair, strict=True) if each[1] > 0] for pair in named]
