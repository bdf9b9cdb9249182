"""Fitting the blend and the alert rule, and judging the lists, on held-out events."""

from typing import NamedTuple

import numpy as np

from styletwins.domain.history import seen_rows
from styletwins.model import blend
from styletwins.model.arrays import Floats, Mask, Rows
from styletwins.model.blend_fitting import Choices, fit_blend
from styletwins.model.interest.negatives import Negatives
from styletwins.recommender import alerts
from styletwins.recommender.holdout import Holdout, Moment
from styletwins.recommender.neighbours import KEPT
from styletwins.recommender.recommender import Reading, Recommender
from styletwins.recommender.snapshot import Snapshot

_CHOICES, _RIVALS, _REDRAWS = 8_000, 255, 20
# Short histories are quick to read and seldom give a hit, so more of their lists are judged.
_LISTS, _SCANNED_ROWS, _READ_EVENTS = (200, 8_000), 50_000_000, 300_000
_DISCOUNTS = 1 / np.log2(np.arange(2, 12))


class Verdict(NamedTuple):
    ndcg: float | None
    trending_ndcg: float | None
    alert_rule: Floats


def tune_blend(
    snapshot: Snapshot, holdout: Holdout, described: Mask, rng: np.random.Generator
) -> Floats:
    """Fit the blend of a snapshot that has not seen the held-out events."""
    recommender = Recommender(snapshot)
    size = min(_CHOICES, len(holdout.held))
    terms = np.zeros((size, len(blend.TERMS), 1 + KEPT + _RIVALS), np.float32)
    log_weights = np.full((size, 1 + KEPT + _RIVALS), -np.inf, np.float32)
    stages = np.full(size, -1)
    for choice, moment in enumerate(holdout.moments(recommender, described, size, rng)):
        if choice % (1 + size // _REDRAWS) == 0:
            trending = recommender.popularity("trending")
            negatives = Negatives(np.exp(trending - trending.max()) + 1e-9, _RIVALS)
        reading = _reading(recommender, holdout, moment)
        near, sizes = recommender.tables.neighbours.bonuses(reading.touches, 1)
        # Rows with a bonus are few and likely, so each is a rival that stands for itself alone.
        others, chosen = (sizes > 0) & (near != moment.item), sizes[near == moment.item].sum()
        sure = np.append(moment.item, near[others])
        rivals, weights = negatives.draw(rng)
        free = ~np.isin(rivals, np.append(moment.history["item"], sure), kind="table")
        free &= described[rivals] | (recommender.tables.counts.all_time[rivals] > 0)
        rows = np.append(sure, rivals[free][:_RIVALS])
        log_weights[choice, : len(rows)] = np.append(np.zeros(len(sure)), weights[free][:_RIVALS])
        stages[choice] = blend.stage_of(len(reading.touches.items))
        terms[choice, :, : len(rows)] = _terms(recommender, holdout, reading, rows)
        terms[choice, blend.BY_NEIGHBOURS, : len(sure)] = np.append(chosen, sizes[others])
    each = (stages == stage for stage in range(blend.N_STAGES))
    return fit_blend([Choices(terms[chosen], log_weights[chosen]) for chosen in each])


def judge(
    snapshot: Snapshot, holdout: Holdout, described: Mask, rng: np.random.Generator
) -> Verdict:
    """Compare top tens with what their users went on to like."""
    recommender, dataset = Recommender(snapshot), holdout.dataset
    eligible = np.ones(dataset.n_items, bool)
    mean_length = len(dataset.events) / dataset.n_users
    most = int(np.clip(min(_SCANNED_ROWS / dataset.n_items, _READ_EVENTS / mean_length), *_LISTS))
    gains, cases, hits = [], [], []
    for user, history, _, liked in holdout.moments(recommender, described, most, rng, True):
        profile = recommender.profile(history, dataset.scales, dataset.attributes[user])
        seen = seen_rows(history)
        rows, scores = recommender.top(profile, eligible, seen, alerts.HEAD)
        trending, _ = recommender.top(None, eligible, seen, 10)
        gains.append((_ndcg(rows[:10], liked), _ndcg(trending, liked)))
        if profile is not None:
            cases.append(alerts.evidence(scores[:10], scores, profile[0]))
            hits.append(np.isin(rows[:10], liked))
    ndcg, trending_ndcg = np.mean(gains, axis=0).tolist() if gains else (None, None)
    rule = alerts.fit_rule(np.vstack(cases), np.concatenate(hits)) if hits else alerts.DEFAULT_RULE
    return Verdict(ndcg, trending_ndcg, rule)


def _reading(recommender: Recommender, holdout: Holdout, moment: Moment) -> Reading:
    dataset = holdout.dataset
    # Some are taken as guests, or attributes that tell all would leave histories with no weight.
    attributes = dataset.attributes[moment.user] if len(moment.history) % 3 != 1 else {}
    return recommender.read(moment.history, dataset.scales, attributes)


def _terms(recommender: Recommender, holdout: Holdout, reading: Reading, rows: Rows) -> Floats:
    """The blend's terms [term, row], with no bonuses."""
    view, dataset, (events, touches, features) = recommender.tables.view, holdout.dataset, reading
    interest = view.interest.channels(touches, features) @ view.interest.vectors.take(rows, 0).T
    liking, offset = view.taste.liked_terms(view.taste.solve(events, dataset.scales, features))
    liked = -np.logaddexp(0, -(view.taste.items.take(rows, 0) @ liking + offset))
    return np.vstack([interest, np.zeros_like(liked), liked, recommender.tables.item_terms(rows)])


def _ndcg(listed: Rows, liked: Rows) -> float:
    return _DISCOUNTS[: len(listed)] @ np.isin(listed, liked) / _DISCOUNTS[: len(liked)].sum()
