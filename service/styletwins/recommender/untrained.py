"""A snapshot of counts and rating means, for serving before the first training."""

import numpy as np

from styletwins.model import blend
from styletwins.model.arrays import NO_ROWS
from styletwins.model.counts import count_touches
from styletwins.model.features import fit_features
from styletwins.model.interest import layout as interest
from styletwins.model.rating_means import fit_means
from styletwins.model.touches import deciding_events, touches_of
from styletwins.recommender import layout
from styletwins.recommender.alerts import DEFAULT_RULE
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.snapshot import Snapshot

QUALITY = ("ndcg", "trending_ndcg", "rmse", "bias_rmse")


def untrained(dataset: Dataset) -> Snapshot:
    n_items, no_features = dataset.n_items, fit_features([])
    events = dataset.events[deciding_events(dataset.events, dataset.owners())]
    events = events[events["item"] < n_items]
    zeros = {
        interest.ITEM_VECTORS: (n_items, 1),
        interest.ITEM_BIASES: (n_items,),
        interest.READING: (0, 1),
        interest.MIXING: (2 + interest.N_HABITS, 1),
        layout.TWIN_VECTORS: (dataset.n_users, 1),
    }
    arrays = {
        **{name: np.zeros(shape, np.float32) for name, shape in zeros.items()},
        **count_touches(touches_of(events, dataset.scales), n_items),
        **fit_means(events, dataset.scales, n_items),
        **layout.prefixed(no_features, layout.ITEM_FEATURES),
        **layout.prefixed(no_features, layout.USER_FEATURES),
        **defaults(width=1),
    }
    return Snapshot(arrays, {"items": n_items, "quality": dict.fromkeys(QUALITY)})


def defaults(width: int) -> layout.Arrays:
    """Stand-ins for the arrays that a training fits last, with the rest of the model at hand."""
    return {
        blend.WEIGHTS: blend.DEFAULTS,
        interest.QUERY_MEAN: np.zeros(width, np.float32),
        interest.QUERY_SPREAD: np.eye(width, dtype=np.float32),
        layout.ALERT_RULE: DEFAULT_RULE,
        layout.QUESTIONS: NO_ROWS,
        layout.LINKED_ROWS: NO_ROWS,
        layout.LINK_TARGETS: np.empty((0, 0), np.uint16),
        layout.LINK_WEIGHTS: np.empty((0, 0), np.float16),
    }
