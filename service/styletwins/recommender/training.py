"""A whole training: the taste model, the interest part, the counts and all that is fitted on them.

The interest part first learns from all but the newest events. Those fit the blend and measure the
lists, and only then does it learn from them too. The taste model is fitted meanwhile.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from styletwins.domain.errors import BrokenModelError
from styletwins.model import blend
from styletwins.model.arrays import Floats, as_stored
from styletwins.model.counts import count_touches
from styletwins.model.features import Features, fit_features
from styletwins.model.index_building import build_index
from styletwins.model.interest.fitting import InterestTrainer
from styletwins.model.interest.layout import ITEM_VECTORS, QUERY_MEAN, QUERY_SPREAD
from styletwins.model.mmmf import LIGHT, Taste, TasteSettings
from styletwins.model.mmmf.fitting import fit_taste
from styletwins.recommender import layout
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.holdout import Holdout
from styletwins.recommender.neighbours_fitting import fit_links
from styletwins.recommender.onboarding import choose_questions
from styletwins.recommender.recommender import Recommender
from styletwins.recommender.snapshot import Snapshot
from styletwins.recommender.tuning import Verdict, judge, tune_blend
from styletwins.recommender.untrained import defaults

_USER_FEATURES = 24
_SAMPLED_USERS = 600
_MOST_EPOCHS = 40
# The last run of the interest part, on all events, against the first.
_LAST_SHARE, _LAST_PACE = 0.4, 0.6


@dataclass(frozen=True)
class TrainingSettings:
    taste: TasteSettings = field(default_factory=TasteSettings)
    width: int = 64  # of the interest vectors
    lists: bool = True  # without it only predictions and twins are worth using, and it is quicker
    seed: int = 0


def train(dataset: Dataset, settings: TrainingSettings = TrainingSettings()) -> Snapshot:
    """Fit everything to the data. The same data and settings give the same snapshot."""
    with threadpool_limits(1):
        snapshot = _fit(dataset, settings, np.random.default_rng(settings.seed))
    _check_quality(snapshot.meta["quality"])
    return snapshot


def _fit(dataset: Dataset, settings: TrainingSettings, rng: np.random.Generator) -> Snapshot:
    item_reader = fit_features(dataset.items)
    user_reader = fit_features(dataset.attributes, _USER_FEATURES)
    features = (
        Features(item_reader).transform(dataset.items),
        Features(user_reader).transform(dataset.attributes),
    )
    arrays = defaults(settings.width)
    arrays |= layout.prefixed(item_reader, layout.ITEM_FEATURES)
    arrays |= layout.prefixed(user_reader, layout.USER_FEATURES)
    holdout = Holdout.of(dataset, rng)
    interest = InterestTrainer(holdout.touches, holdout.starts, *features, settings.width, rng)
    work = _interest_work(len(holdout.places)) if settings.lists else 0
    with ThreadPoolExecutor(1) as pool:
        fitting = pool.submit(
            fit_taste, dataset.events, dataset.starts, dataset.scales, *features, settings.taste
        )
        interest.run(holdout.cuts, work, _MOST_EPOCHS)
        if settings.lists:
            arrays |= fit_links(holdout.touches, holdout.starts, dataset.n_items)
        taste = fitting.result()
        meta: dict[str, Any] = {"items": dataset.n_items, **taste.meta}
        verdict = Verdict(None, None, arrays[layout.ALERT_RULE])
        if settings.lists and len(holdout.held):
            early = Snapshot(arrays | interest.arrays(), meta)
            tuning = pool.submit(_tune, early, holdout, features, settings.seed)
            interest.run(
                holdout.starts[1:],
                int(work * _LAST_SHARE),
                int(_MOST_EPOCHS * _LAST_SHARE),
                _LAST_PACE,
            )
            arrays[blend.WEIGHTS], verdict = tuning.result()
    arrays |= taste.arrays | interest.arrays() | count_touches(holdout.touches, dataset.n_items)
    arrays[layout.ALERT_RULE] = verdict.alert_rule
    arrays[layout.QUESTIONS] = choose_questions(holdout.touches, holdout.starts, dataset.n_items)
    arrays[layout.TWIN_VECTORS] = as_stored(Taste(arrays, meta).twin_vector(taste.users))
    _check_finite(arrays)
    arrays |= _fit_to_queries(Snapshot(arrays, meta), dataset, rng)
    meta["quality"] = {
        "ndcg": verdict.ndcg,
        "trending_ndcg": verdict.trending_ndcg,
        "rmse": taste.meta["taste"]["rmse"],
        "bias_rmse": taste.meta["taste"]["bias_rmse"],
    }
    return Snapshot(arrays, meta)


def _interest_work(n_touches: int) -> int:
    """How many queries to learn from: several a touch in a small shop, under one in a large."""
    return int(max(min(30_000 + 2 * n_touches, 400_000), 0.35 * n_touches))


def _tune(
    early: Snapshot, holdout: Holdout, features: tuple[Floats, Floats], seed: int
) -> tuple[Floats, Verdict]:
    """Complete a model of the events before the holdout, then fit its blend and judge it."""
    rng, dataset = np.random.default_rng(seed + 1), holdout.dataset
    events, starts, touches = holdout.past()
    arrays = early.arrays | count_touches(touches, dataset.n_items)
    arrays |= fit_links(touches, starts, dataset.n_items)
    del touches  # memory peaks in the next fit
    taste = fit_taste(events, starts, dataset.scales, *features, LIGHT, like=early.meta)
    arrays |= taste.arrays
    del events
    _check_finite(arrays)
    early = Snapshot(arrays, early.meta | taste.meta)
    described = np.asarray(features[0].any(axis=1))
    weights = tune_blend(early, holdout, described, rng)
    tuned = replace(early, arrays=arrays | {blend.WEIGHTS: weights})
    return weights, judge(tuned, holdout, described, rng)


def _fit_to_queries(
    snapshot: Snapshot, dataset: Dataset, rng: np.random.Generator
) -> layout.Arrays:
    """The moments of users' queries and, for a large catalogue, an index tuned on them."""
    recommender, vectors = Recommender(snapshot), snapshot.arrays[ITEM_VECTORS]
    n_events = len(dataset.events)
    picked = rng.integers(n_events, size=_SAMPLED_USERS if n_events else 0)
    users = np.unique(np.searchsorted(dataset.starts, picked, side="right") - 1).tolist()
    profiles = [
        recommender.profile(dataset.history(user), dataset.scales, dataset.attributes[user])
        for user in users
    ]
    view = recommender.tables.view
    queries = np.array(
        [recommender.query(view, profile).interest for profile in profiles if profile is not None],
        np.float32,
    ).reshape(-1, vectors.shape[1])
    arrays = build_index(vectors, queries, layout.INDEX, view.bases[2])
    if len(queries) > 1:
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(queries.T)))
        # The floor keeps directions that no sampled user took, such as a new category's.
        spread = axes * np.sqrt(variances.clip(0) + 0.1 * variances.mean() + 1e-6)
        arrays |= {QUERY_MEAN: queries.mean(axis=0), QUERY_SPREAD: spread.astype(np.float32)}
    return arrays


def _check_finite(arrays: layout.Arrays) -> None:
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise BrokenModelError(f"training gave non-finite values in {name}")


def _check_quality(quality: dict[str, float | None]) -> None:
    rmse, bias_rmse = quality["rmse"], quality["bias_rmse"]
    if rmse is not None and bias_rmse is not None and rmse > 1.5 * bias_rmse + 0.1:
        raise BrokenModelError(
            f"the model's held-out RMSE is {rmse:.3f}, against {bias_rmse:.3f} for plain means"
        )
