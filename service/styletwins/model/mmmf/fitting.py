"""Training: alternate between users and items, fitting each side's prior on the way."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from styletwins.domain.events import Events
from styletwins.domain.scales import MAX_LEVELS, Scale
from styletwins.model.arrays import Floats, Longs, as_stored
from styletwins.model.mmmf.basis import Basis, touch_coordinates
from styletwins.model.mmmf.calibration import UNFITTED, Calibration, scores_of
from styletwins.model.mmmf.labels import *
from styletwins.model.mmmf.ladders import Ladders
from styletwins.model.mmmf.layout import *
from styletwins.model.mmmf.settings import TasteSettings
from styletwins.model.mmmf.side import Regression, Side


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
    settings: TasteSettings = TasteSettings(),
    like: Mapping[str, Any] | None = None,
) -> TasteFit:
    rng = np.random.default_rng(settings.seed)
    n_users, n_items = len(starts) - 1, max(len(item_features), 1)
    starts = np.asarray(starts, np.int64)
    real_users = n_users
    if not n_users:
        n_users, starts, user_features = (
            1,
            np.zeros(2, np.int64),
            np.zeros((1, user_features.shape[1]), np.float32),
        )
    real_items = len(item_features)
    if not real_items:
        item_features = np.zeros((1, item_features.shape[1]), np.float32)
    labels = labels_of(events, event_weights(events, starts), n_items)
    rated = np.flatnonzero(labels["ladder"])
    counts = np.bincount(
        (labels["ladder"][rated].astype(int) - 1) * MAX_LEVELS + labels["level"][rated],
        minlength=len(scales) * MAX_LEVELS,
    ).reshape(-1, MAX_LEVELS)
    levels = {scale: n[: scale.levels].tolist() for scale, n in zip(scales, counts) if n.any()}
    ladders = Ladders(levels)
    table = ladders.table(scales)
    n_held = (
        min(len(rated) // 10, 40_000) if len(rated) >= 500 and settings.hold_out and not like else 0
    )
    held = np.sort(rng.choice(rated, n_held, replace=False))
    owners = np.searchsorted(starts, held, side="right") - 1
    labels["weight"][held] = 0

    def touches():
        return sparse.csr_array(
            (touch_weights(labels), labels["partner"].copy(), starts), (n_users, n_items)
        )

    def item_labels():
        ratings = labels.copy()
        ratings["weight"][ratings["ladder"] == SIGNAL] = 0
        return regroup(ratings, starts, n_items)

    T = touches()
    d = settings.factors
    cu, ci = touch_coordinates(T, settings.touch_rank, rng)
    bases = [Basis(T, ci, user_features), Basis(T.T, cu, item_features)]
    width = WIDTH + ladders.n_offsets
    vu = np.zeros(width, np.float32)
    vi = np.zeros(WIDTH, np.float32)
    vu[:d] = 0.3
    vi[:d] = 0.3 / 30
    vu[BIAS] = vi[BIAS] = 0.2 * settings.biases
    vu[WIDTH:] = 0.1 if settings.biases else 3
    users = Side(labels, starts, np.zeros((n_users, width), np.float32), vu)
    items = Side(*item_labels(), np.zeros((n_items, WIDTH), np.float32), vi)
    anchors = [np.zeros((len(b.groups), len(v)), np.float32) for b, v in zip(bases, (vu, vi))]
    k = min(d, bases[1].rank)
    anchors[1][range(k), range(k)] = 1
    regs = [
        Regression(b.features(t), b.groups, a, s)
        for b, t, a, s in zip(bases, (T, T.T), anchors, (users, items))
    ]
    if not settings.prior_means:
        items.means[:] = 0
        regs[1].coefficients[:] = 0
    noise = 0.6
    items.rows[:, EVIDENCE] = np.diff(items.starts)
    items.doubt[0] = 1e-6
    calibration = Calibration(
        like["taste"]["calibration"] if like else UNFITTED, ladders, users.doubt
    )
    rmse = None

    def calibrate():
        by = {}
        for ladder in np.unique(labels["ladder"][held]):
            m = labels["ladder"][held] == ladder
            by[scales[ladder - 1]] = (
                users.rows[owners[m]],
                items.rows[labels["partner"][held[m]]],
                labels["level"][held[m]],
            )
        c = Calibration(UNFITTED, ladders, users.doubt).refitted(by)
        err = np.concatenate(
            [(c.chances(u, i, s).sum(1) - y) * s.step for s, (u, i, y) in by.items()]
        )
        return c, float(np.sqrt(np.mean(err**2)))

    def bart():
        l = labels[held]
        L = table[l["ladder"]]
        u = users.rows[owners]
        x = scores_of(u, items.rows[l["partner"]])[:, None]
        cuts = L["cuts"] + np.take_along_axis(u, WIDTH + L["knots"], 1)
        r = np.arange(20)
        side = np.where(r >= l["level"][:, None], 1, -1)
        short = (1 - side * (cuts - x)) * (r < L["size"][:, None])
        g = (side * short.clip(0, 1)).sum(1) * L["weight"]
        c = ((short > 0) & (short <= 1)).sum(1) * L["weight"]
        return (g**2).mean(), c.mean()

    with ThreadPoolExecutor(settings.threads) as pool:

        def sweep(n):
            for side, other, reg in ((users, items, regs[0]), (items, users, regs[1])):
                side.solve(other, table, pool, int(1))
                spent = reg.refit(side, noise) if settings.prior_means else 0
                if n >= 1:
                    side.fit_variances(noise, spent)
                side.fit_doubt(noise)
                if n >= 1:
                    side.variances[:d] = np.maximum(
                        side.variances[:d], 1e-4 / np.maximum(side.per_evidence[:d], 1e-3)
                    )
                    side.variances[WIDTH:] = np.maximum(side.variances[WIDTH:], 0.01)
                    side.fit_doubt(noise)
                if 0 and d and side is users:
                    mu, mi = users.moments()[:d, :d], items.moments()[:d, :d]
                    root = np.linalg.cholesky(mi)
                    val, vec = np.linalg.eigh(root.T @ mu @ root)
                    tu = root @ vec[:, ::-1]
                    ti = np.linalg.inv(tu).T
                    for s_, r_, t_, m_ in (
                        (users, regs[0], tu, np.ones(d)),
                        (items, regs[1], ti, val[::-1]),
                    ):
                        s_.turn(t_)
                        r_.turn(t_)
                        s_.doubt[0, :d] = 1 * noise * s_.variances[:d]
                        s_.doubt[1, :d] = s_.variances[:d] * m_

        for n in range(settings.sweeps):
            sweep(n)
            if 0 and n_held:
                print(
                    n,
                    "%.4f" % calibrate()[1],
                    np.round(bart(), 3),
                    np.round(users.doubt[1][[0, 5, 15, 29, 30]], 4),
                    np.round(items.doubt[1][[0, 5, 15, 29, 30]], 4),
                    users.variances[WIDTH:].round(2),
                    users.rows[:, WIDTH:].mean(0).round(2),
                )
        if n_held:
            calibration, rmse = calibrate()
            if 0:
                print(calibration.fitted)
            labels["weight"][held] = 1
            items.labels, items.starts = item_labels()
            if settings.prior_means:
                T = touches()
                regs[0].use(bases[0].features(T), users)
                regs[1].use(bases[1].features(T.T), items)
            for n in range(min(2, settings.sweeps // 3)):
                sweep(9)
        items.rows = as_stored(items.rows)
        users.solve(items, table, pool, 3)
    touch, user_prior = bases[0].fold(regs[0].coefficients)
    _, item_prior = bases[1].fold(regs[1].coefficients)

    def root(side):
        w = side.rows[:, EVIDENCE] + 1e-3
        f = side.rows[:, :FACTORS]
        mean = w @ f / max(w.sum(), 1e-3)
        val, vec = np.linalg.eigh(((f - mean).T * w) @ (f - mean) / max(w.sum(), 1e-3))
        return (vec * np.sqrt(val.clip(0))).astype(np.float32), mean.astype(np.float32)

    small = {
        **{f"user_{k}": v for k, v in user_prior._asdict().items()},
        **{f"item_{k}": v for k, v in item_prior._asdict().items()},
        "user_variances": users.variances,
        "item_variances": items.variances,
        "user_doubt": users.doubt,
        "item_doubt": items.doubt,
        "twin_metric": root(items)[0],
        "item_metric": root(users)[0],
        "average_user": root(users)[1],
    }
    arrays = {ITEM_TABLE: items.rows[:real_items], TOUCH_TABLE: as_stored(touch)[:real_items]} | {
        f"taste.{k}": np.ascontiguousarray(v, np.float32) for k, v in small.items()
    }
    meta = {
        "rmse": rmse,
        "bias_rmse": None,
        "levels": {str(s): n for s, n in levels.items()},
        "calibration": calibration.fitted,
    }
    return TasteFit(arrays, {"taste": meta}, users.rows[:real_users])
