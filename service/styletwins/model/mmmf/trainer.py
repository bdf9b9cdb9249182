"""Alternating sweeps over users and items, each followed by a refit of that side's prior."""

from concurrent.futures import Executor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Longs, as_stored
from styletwins.model.mmmf.basis import Basis
from styletwins.model.mmmf.calibration import sureness_by_step
from styletwins.model.mmmf.labels import Labels, regroup
from styletwins.model.mmmf.layout import BIAS, CHOICE, EVIDENCE, ITEM_TABLE, TOUCH_TABLE, WIDTH
from styletwins.model.mmmf.newcomers import choices, prior_for_few_touches, prior_for_no_touches
from styletwins.model.mmmf.prior import Prior, count_steps
from styletwins.model.mmmf.regression import Regression
from styletwins.model.mmmf.settings import TasteSettings
from styletwins.model.mmmf.side import Side
from styletwins.model.mmmf.touches import touch_coordinates, touch_matrix

_JITTER = 0.1


def first_variances(settings: TasteSettings, n_offsets: int) -> tuple[Floats, Floats]:
    """Where the users' and the items' variances start. A column of variance 0 is not used."""
    users, items = np.zeros(WIDTH + n_offsets, np.float32), np.zeros(WIDTH, np.float32)
    users[: settings.factors] = 0.3
    items[: settings.factors] = 0.035 / np.sqrt(np.arange(1, settings.factors + 1))
    users[BIAS] = items[BIAS] = 0.2 * settings.biases
    users[WIDTH:] = 0.1 if settings.biases else 1
    return users, items


class Trainer:
    """Signals move users' rows alone; they reach items through who touched what."""

    def __init__(
        self,
        labels: Labels,
        starts: Longs,
        described: tuple[Floats, Floats],
        variances: tuple[Floats, Floats],
        ladders: NDArray[np.void],
        settings: TasteSettings,
        pool: Executor,
    ) -> None:
        """`described` and `variances` hold the users', then the items'."""
        self._ladders, self._pool, self._described = ladders, pool, described
        self._settings = settings
        self._rng = rng = np.random.default_rng([settings.seed, 1])
        n_items = len(described[1])
        self.users = Side(labels, starts, variances[0])
        self.items = Side(*regroup(labels, starts, n_items, signals=False), variances[1])
        self.touches = touch_matrix(labels, starts, n_items)
        of_users, of_items = touch_coordinates(self.touches, settings.touch_rank, rng)
        user_basis = Basis(self.touches, of_items, described[0], rng)
        item_basis = Basis(self.touches.T, of_users, described[1], rng)
        self._samples = user_basis.sample, item_basis.sample

        # Until ratings say otherwise, an item's factors are its leading touch features.
        anchor = np.zeros((len(item_basis.groups), WIDTH), np.float32)
        leading = np.arange(min(settings.factors, item_basis.rank))
        anchor[leading, leading] = 1
        no_anchor = np.zeros((len(user_basis.groups), WIDTH), np.float32)
        self._regressions = (
            Regression(self.users, user_basis, self.touches, described[0], no_anchor),
            Regression(self.items, item_basis, self.touches.T, described[1], anchor),
        )
        if not settings.prior_means:
            self.items.means[:] = 0
        # Touches may say nothing, and factors that are all zero would stay so.
        jitter = rng.standard_normal((n_items, settings.factors), np.float32)
        jitter *= np.sqrt(variances[1][: settings.factors]) * _JITTER
        self.items.rows[:, : settings.factors] += jitter * (np.diff(self.items.starts) > 0)[:, None]

    def sweep(self, noise: float, fit_variances: bool = True) -> None:
        sides = self.users, self.items
        for side, other, regression, sample in zip(
            sides, sides[::-1], self._regressions, self._samples, strict=True
        ):
            side.solve(other, self._ladders, self._pool)
            spent = regression.refit(noise) if self._settings.prior_means else 0
            if fit_variances:
                side.fit_variances(noise, spent, sample)
            side.fit_doubt(noise)

    def reread_labels(self) -> None:
        """Follow a change in the weights of the users' labels."""
        labels, starts, n_items = self.users.labels, self.users.starts, len(self.items.rows)
        self.items.labels, self.items.starts = regroup(labels, starts, n_items, signals=False)
        self.touches = touch_matrix(labels, starts, n_items)
        if self._settings.prior_means:
            self._regressions[0].use(self.touches)
            self._regressions[1].use(self.touches.T)

    def finish(self, noise: float) -> dict[str, NDArray[Any]]:
        """Return the arrays that `Taste` reads, and solve the users as it would."""
        users, items = self.users, self.items
        priors = [regression.prior for regression in self._regressions]
        touch_table = as_stored(self._regressions[0].touch_table)
        if not self._settings.prior_means:
            priors = [Prior(*map(np.zeros_like, prior)) for prior in priors]
            touch_table = np.zeros_like(touch_table)

        is_touched = self.touches.sum(axis=0) > 0
        item_prior, unexplained = prior_for_no_touches(
            priors[1], items.means[is_touched], self._described[1][is_touched]
        )
        is_new = ~is_touched & (items.rows[:, EVIDENCE] == 0)
        items.rows[is_new] = item_prior.means(self._described[1][is_new])
        items.rows[:, CHOICE] = choices(users.means, self.touches, items.rows)
        items.rows = as_stored(items.rows)
        new_item_variances = items.variances + unexplained / noise

        user_prior, unexplained = prior_for_few_touches(
            priors[0],
            users.means,
            self._described[0],
            self.touches,
            touch_table,
            items.rows,
            self._rng,
        )
        variances = np.tile(users.variances, (len(unexplained), 1))
        variances[:, :WIDTH] += unexplained / noise
        gains = variances * users.gains() / np.maximum(users.variances, 1e-9)
        counts, touched = self.touches.sum(axis=1), self.touches @ touch_table
        users.move_means(user_prior.means(self._described[0], counts, touched))
        steps = max(self._settings.sweeps // 2, 1)
        users.solve(items, self._ladders, self._pool, steps, variances[count_steps(counts)])

        average_user, item_metric = users.spread()
        small = {
            **{f"user_{name}": array for name, array in user_prior._asdict().items()},
            **{f"item_{name}": array for name, array in item_prior._asdict().items()},
            "user_variances": variances,
            "item_variances": np.stack([items.variances, new_item_variances]),
            "user_doubt": users.doubt,
            "item_doubt": items.doubt,
            "sureness": sureness_by_step(gains[:, :WIDTH]),
            "average_user": average_user,
            "user_metric": items.spread()[1],
            "item_metric": item_metric,
        }
        return {ITEM_TABLE: items.rows, TOUCH_TABLE: touch_table} | {
            f"taste.{name}": np.ascontiguousarray(array, np.float32)
            for name, array in small.items()
        }
