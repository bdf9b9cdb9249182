"""A whole fit: hold some ratings out, train, calibrate on them, then learn from them too."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events
from styletwins.domain.scales import MAX_LEVELS, Scale
from styletwins.model.arrays import Floats, Longs
from styletwins.model.mmmf.calibration import UNFITTED, Calibration
from styletwins.model.mmmf.held_out import USUAL_NOISE, HeldOut, error_of
from styletwins.model.mmmf.labels import Labels, event_weights, labels_of
from styletwins.model.mmmf.ladders import Ladders
from styletwins.model.mmmf.layout import ITEM_TABLE, TOUCH_TABLE, WIDTH
from styletwins.model.mmmf.settings import DEFAULT, TasteSettings
from styletwins.model.mmmf.trainer import Trainer, first_variances

_SWEEPS_WITHOUT_RATINGS = 3


class TasteFit(NamedTuple):
    arrays: dict[str, NDArray[Any]]
    meta: dict[str, Any]
    users: Floats


def fit_taste(
    events: Events,
    starts: Longs,
    scales: Sequence[Scale],
    item_features: Floats,
    user_features: Floats,
    settings: TasteSettings = DEFAULT,
    like: Mapping[str, Any] | None = None,
) -> TasteFit:
    """Fit the histories that begin at `starts`; features have a row for every item and user.

    `like` is the meta of an earlier fit on much the same events. Its noise and calibration are
    kept and its variances are the start, so nothing is held out.
    """
    n_users, n_items = len(user_features), len(item_features)
    # An empty side is fitted as one row without events.
    described = _at_least_one_row(user_features), _at_least_one_row(item_features)
    starts = np.array(starts if n_users else [0, 0], np.int64)
    labels = labels_of(events, event_weights(events, starts), n_items, len(scales))
    levels = _count_levels(labels, scales)
    ladders = Ladders(levels)
    table = ladders.table(scales)
    ladders.adapt(labels, scales)
    sweeps = settings.sweeps
    if not labels["ladder"].any():
        sweeps = min(sweeps, _SWEEPS_WITHOUT_RATINGS)

    facts: dict[str, Any] = {"noise": USUAL_NOISE, "calibration": UNFITTED}
    variances = first_variances(settings, ladders.n_offsets)
    if like:
        facts = {name: like["taste"][name] for name in facts}
        variances = _resumed(variances, like["taste"]["variances"])
    facts |= {"rmse": None, "bias_rmse": None}
    rng = np.random.default_rng(settings.seed)
    held = HeldOut(labels, starts, scales, rng) if settings.hold_out and not like else None

    with ThreadPoolExecutor(settings.threads) as pool:
        trainer = Trainer(labels, starts, described, variances, table, settings, pool)
        users, items = trainer.users, trainer.items
        last_sweeps = max(sweeps // 6, 1) if held else 0
        for sweep in range(max(sweeps - last_sweeps, 1)):
            trainer.sweep(facts["noise"], fit_variances=sweep > 0)
            if held:
                facts["noise"] = held.noise(users, items, table)
        if held:
            sureness = trainer.finish(facts["noise"])["taste.sureness"]
            ratings = held.ratings(users, items, table)
            calibration = Calibration(UNFITTED, ladders, sureness).refitted(ratings)
            span = ladders.main.high - ladders.main.low
            facts["calibration"] = calibration.fitted
            facts["rmse"] = span * error_of(calibration, ratings)
            facts["bias_rmse"] = span * held.bias_error(trainer.touches)
            held.put_back()
            trainer.reread_labels()
        for _ in range(last_sweeps):
            trainer.sweep(facts["noise"])
        arrays = trainer.finish(facts["noise"])

    facts["levels"] = {str(scale): counts for scale, counts in levels.items()}
    facts["variances"] = [users.variances.tolist(), items.variances.tolist()]
    arrays |= {name: arrays[name][:n_items] for name in (ITEM_TABLE, TOUCH_TABLE)}
    return TasteFit(arrays, {"taste": facts}, users.rows[:n_users])


def _at_least_one_row(features: Floats) -> Floats:
    return features if len(features) else np.zeros((1, features.shape[1]), np.float32)


def _count_levels(labels: Labels, scales: Sequence[Scale]) -> dict[Scale, list[int]]:
    """How often each level was given, for the scales in use."""
    codes = labels["ladder"].astype(np.int16) * MAX_LEVELS + labels["level"]
    counts = np.bincount(codes, minlength=(1 + len(scales)) * MAX_LEVELS).reshape(-1, MAX_LEVELS)
    by_scale = zip(scales, counts[1:], strict=True)
    return {scale: given[: scale.levels].tolist() for scale, given in by_scale if given.any()}


def _resumed(first: tuple[Floats, Floats], earlier: list[list[float]]) -> tuple[Floats, Floats]:
    """The earlier variances of the columns that both fits use; all offsets share the last."""
    users, items = (np.array(side, np.float32) for side in earlier)
    users = np.append(users[:WIDTH], np.full(len(first[0]) - WIDTH, users[-1]))
    return (
        np.where(first[0] * users > 0, users, first[0]),
        np.where(first[1] * items > 0, items, first[1]),
    )
