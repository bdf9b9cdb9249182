"""The blend: what each part of the rank score weighs, for each length of history.

rank score = Σ w_c query_c · v_item  +  w bonus  +  w log P(liked)  +  Σ w_f feature_f(item)
"""

from bisect import bisect_right

import numpy as np

from styletwins.model import counts
from styletwins.model.interest.layout import CHANNELS

TERMS = (*CHANNELS, "neighbours", "liked", *counts.FEATURES, "bias")
BY_CHANNEL = slice(len(CHANNELS))
BY_NEIGHBOURS = TERMS.index("neighbours")
BY_LIKED = TERMS.index("liked")
BY_ITEM = slice(BY_LIKED + 1, None)
WEIGHTS = "blend.weights"  # [stage, term]

_STAGE_STARTS = (1, 3, 10, 50)
N_STAGES = len(_STAGE_STARTS) + 1

# Per term: the default for a stranger, the default for others, and the least for each. The least
# values keep promises: a like pulls, a dislike pushes, and new events raise an item.
_FREE = -np.inf
_TABLE = {
    "short": (0.0, 0.8, 0.0, 0.1),
    "long": (0.0, 0.9, 0.0, 0.3),
    "push": (0.0, 0.8, 0.0, 0.4),
    "habits": (0.0, 0.8, 0.0, 0.0),
    "attributes": (1.0, 0.7, 0.3, 0.0),
    "neighbours": (0.0, 0.7, 0.0, 0.0),
    "liked": (0.3, 1.0, 0.0, 0.3),
    "count_0": (0.1, 0.05, 0.05, 0.0),
    "count_1": (0.2, 0.1, 0.05, 0.0),
    "count_2": (0.3, 0.15, 0.05, _FREE),
    "count_3": (0.3, 0.2, 0.0, _FREE),
    "count_4": (0.1, 0.15, 0.0, _FREE),
    "all_time": (0.0, 0.1, -0.1, _FREE),
    "crowd_0": (0.0, 0.0, 0.0, 0.0),
    "crowd_1": (0.0, 0.0, 0.0, 0.0),
    "crowd_2": (0.0, 0.0, _FREE, _FREE),
    "crowd_3": (0.0, 0.0, _FREE, _FREE),
    "crowd_4": (0.0, 0.0, _FREE, _FREE),
    "untouched": (0.0, 0.0, _FREE, _FREE),
    "age": (0.0, 0.0, _FREE, _FREE),
    "bias": (0.0, 0.8, 0.0, 0.0),
}
_COLUMNS = np.array([_TABLE[term] for term in TERMS], np.float32).T
DEFAULTS = _COLUMNS[[0] + [1] * (N_STAGES - 1)]
LEAST = _COLUMNS[[2] + [3] * (N_STAGES - 1)]


def stage_of(n_touches: int) -> int:
    return bisect_right(_STAGE_STARTS, n_touches)
