"""Which recommendations are sure enough to be worth a notice.

logit P(the user will like it soon) = a log(its share of the head of their list) + b log(1 + n) + c
for a user of n touches. A rule is (a, b, c less the cut-off), so it passes what comes above 0.
"""

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats

HEAD = 200
DEFAULT_RULE = np.array([1, 0, -np.log(0.15)], np.float32)

_WANTED_GAIN = 2.6  # in precision over the ordinary top ten, with a margin above twice
_LEAST_ENTRIES, _LEAST_HITS = 300, 30  # of top tens: to fit the cut-off, and to fit a and b
_LEAST_SHARE = 0.025  # of those entries pass


def evidence(scores: Floats, head: Floats, n_touches: float) -> Floats:
    """What a rule weighs [item, 3], given the HEAD best scores of what the user has not seen."""
    log_total = np.logaddexp.reduce(head, initial=-1e30)
    columns = np.broadcast_arrays(scores - log_total, np.log1p(n_touches), 1)
    return np.column_stack(columns).astype(np.float32)


def fit_rule(cases: Floats, hits: NDArray[np.bool_]) -> Floats:
    """Fit to the evidence of held-out top tens: the loosest cut-off that is precise enough."""
    from sklearn.linear_model import LogisticRegression

    if len(hits) < _LEAST_ENTRIES:
        return DEFAULT_RULE
    rule = np.array([1, 0, 0], np.float32)
    if min(hits.sum(), (~hits).sum()) >= _LEAST_HITS:
        by_share, by_length = LogisticRegression().fit(cases[:, :2], hits).coef_[0]
        rule[:2] = max(by_share, 0.1), by_length
    confidences = cases @ rule
    order = np.argsort(-confidences, kind="stable")
    found, shown = np.cumsum(hits[order]), np.arange(1, len(hits) + 1)
    precision = found / shown
    assured = precision - np.sqrt(precision * (1 - precision) / shown)
    passing = np.flatnonzero((assured >= _WANTED_GAIN * hits.mean()) & (found >= 10))
    rule[2] = -confidences[order[passing.max(initial=int(_LEAST_SHARE * len(hits)))]]
    return rule
