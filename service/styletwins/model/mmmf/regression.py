"""The prior means of one side: a Bayesian ridge regression of each column on a basis."""

import numpy as np

from styletwins.model.arrays import Floats
from styletwins.model.mmmf.basis import Basis
from styletwins.model.mmmf.layout import BIAS, EVIDENCE, WIDTH
from styletwins.model.mmmf.side import Side
from styletwins.model.mmmf.touches import Matrix

_FIRST_SPREAD = 0.3  # of a coefficient, relative to the variance of its column
_SPREAD_WEIGHT = 0.5  # a spread's last value counts as this many coefficients
# Columns are stepped together though they are coupled, so their curvature is overstated: by a
# multiple of its own, and a share of all the columns'. That also makes spreads come out low.
_OWN_DAMPING, _SHARED_DAMPING, _SPREAD_CORRECTION = 2, 0.3, 1.3
_MOMENTUM = 0.5


class Regression:
    """Coefficients are drawn toward `anchor`, each group of features by a fitted amount."""

    def __init__(
        self, side: Side, basis: Basis, touches: Matrix, described: Floats, anchor: Floats
    ) -> None:
        self._side, self._basis, self._described = side, basis, described
        self._free = np.flatnonzero(side.variances[:WIDTH])
        self._anchor = anchor
        self._away = np.zeros((len(self._free), len(anchor)))  # [column, feature], from the anchor
        self._members = (basis.groups[:, None] == np.unique(basis.groups)).astype(np.float64)
        first_spreads = _FIRST_SPREAD * side.variances[self._free]
        self._spreads = np.outer(first_spreads, np.ones(self._members.shape[1]))
        self.use(touches)

    def use(self, touches: Matrix) -> None:
        """Take the features from these touches from now on."""
        self._touches, self._counts = touches, touches.sum(axis=1)
        self._features = features = self._basis.features(touches)
        self._step = np.zeros_like(self._away)
        # Rows with about as many labels share a weight, so one Gram matrix serves every sweep.
        sizes = np.log2(1 + np.diff(self._side.starts)[self._basis.sample]).astype(int)
        self._bands = [np.flatnonzero(sizes == size) for size in np.unique(sizes)]
        self._grams = np.array([features[band].T @ features[band] for band in self._bands])
        self._apply()

    def refit(self, noise: float) -> Floats:
        """Take a Newton step on J with the rows minimised out; return the freedom it used."""
        side, sample, free = self._side, self._basis.sample, self._free
        rows, variances = side.rows[sample], side.variances[free, None]
        gains = _OWN_DAMPING * side.gains()[free] + _SHARED_DAMPING * side.gains().sum()
        gains = np.outer(gains, [rows[band, EVIDENCE].mean() for band in self._bands])
        hessians = np.tensordot(gains / (1 + gains) / variances, self._grams, 1).astype(np.float64)
        spreads = self._spreads @ self._members.T
        # A constant in the other side's factors would only repeat this side's bias.
        spreads[:, -1] = np.where(free == BIAS, 1, 1e-9)
        np.einsum("kff->kf", hessians)[:] += 1 / spreads
        inverses = np.linalg.inv(hessians)
        pulls = (rows[:, :WIDTH] - side.means[sample])[:, free].T @ self._features / variances
        self._step *= _MOMENTUM
        self._step += np.einsum("kfg,kg->kf", inverses, pulls - self._away / spreads)
        self._away += self._step
        self._apply()

        freedom = (1 - np.einsum("kff->kf", inverses) / spreads) @ self._members
        squares = _SPREAD_CORRECTION * self._away**2 @ self._members / noise
        self._spreads = (squares + _SPREAD_WEIGHT * self._spreads) / (freedom + _SPREAD_WEIGHT)
        spent = np.zeros(WIDTH, np.float32)
        spent[free] = freedom.sum(axis=1)
        return spent

    def _apply(self) -> None:
        coefficients = self._anchor.copy()
        coefficients[:, self._free] += self._away.T
        self.touch_table, self.prior = self._basis.fold(coefficients)
        touched = self._touches @ self.touch_table
        self._side.move_means(self.prior.means(self._described, self._counts, touched))
