"""From a score's parts to the chance of a rating above each threshold r.

    logit P(level > r) = sureness · c_r · (u·v, item bias, user bias, −offset_r, −cut_r, −1)

`sureness` grows toward 1 with the user's evidence. The coefficients c_r come from a logistic
regression on held-out ratings, drawn toward one for all thresholds, which serves any other scale.
A prediction adds a fitted multiple of `nearby`. Lists leave it out, and so stay linear in the item.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.scales import Scale
from styletwins.model.arrays import Floats
from styletwins.model.mmmf.ladders import Ladders
from styletwins.model.mmmf.layout import BIAS, EVIDENCE, WIDTH
from styletwins.model.mmmf.prior import COUNTS, count_steps

Case: TypeAlias = tuple[Floats, NDArray[np.bool_]]

_ANY_SCALE, _BY_NEARBY = "any", "nearby"
UNFITTED: Mapping[str, Any] = {_ANY_SCALE: [2.3, 2.3, 2.3, 2.3, 2.3, 0.0]}
_LEAST_SLOPE = 0.3  # a higher score never means a lower chance
_POOLED_CASES = 50_000
_KEPT_SCALES = 128  # a request may name any scale


class Ratings(NamedTuple):
    """Ratings on one scale, each with its user's and its item's vector."""

    users: Floats
    items: Floats
    levels: NDArray[np.uint8]
    nearby: Floats


class _Table(NamedTuple):
    """One entry for each threshold of a scale."""

    slopes: Floats  # [part of the score, threshold]
    by_offset: Floats
    constants: Floats
    offset_columns: NDArray[np.intp]


def sureness_by_step(gains: Floats) -> Floats:
    """From what one unit of evidence tells of each column, by step and column."""
    variances = (gains / (1 + COUNTS[:, None] * gains)).sum(axis=1)
    return ((1 + variances) ** -0.5).astype(np.float32)


class Calibration:
    def __init__(self, fitted: Mapping[str, Any], ladders: Ladders, sureness: Floats) -> None:
        self.fitted, self._ladders, self._sureness = fitted, ladders, sureness
        self._tables: dict[Scale, _Table] = {}

    def chances(self, users: Floats, items: Floats, scale: Scale, nearby: Floats) -> Floats:
        """P(level > r) by item and threshold, for one user or a user for each item."""
        by_nearby = self.fitted.get(_BY_NEARBY, 0)
        return _sigmoid(self._logits(users, items, scale) + by_nearby * nearby[:, None])

    def liked_terms(self, user: Floats, scale: Scale) -> tuple[Floats, float]:
        """The logit of the chance of a liked level, as a linear function of an item's row."""
        table, r = self._table(scale), scale.liked_level - 1
        sureness = float(self._sureness_of(user))
        by_factors, by_item, by_user = table.slopes[:, r].tolist()
        weights = user[:WIDTH] * (sureness * by_factors)
        weights[BIAS], weights[EVIDENCE] = sureness * by_item, 0
        threshold = table.by_offset.item(r) * user.item(table.offset_columns[r])
        return weights, sureness * (by_user * user.item(BIAS) - threshold - table.constants.item(r))

    def refitted(self, held: Mapping[Scale, Ratings]) -> "Calibration":
        cases = {scale: self._cases(scale, ratings) for scale, ratings in held.items()}
        every = [case for of_scale in cases.values() for case in of_scale]
        stride = 1 + sum(len(above) for _, above in every) // _POOLED_CASES
        pooled = _fit_threshold(_joined(every, stride), UNFITTED[_ANY_SCALE], stiffness=10)
        fitted: dict[str, Any] = {_ANY_SCALE: pooled}
        for scale, of_scale in cases.items():
            fitted[str(scale)] = [_fit_threshold(case, pooled, stiffness=50) for case in of_scale]
        refitted = Calibration(fitted, self._ladders, self._sureness)
        fitted[_BY_NEARBY] = refitted._fit_nearby(held)
        return refitted

    def _fit_nearby(self, held: Mapping[Scale, Ratings]) -> float:
        cases = [
            (np.column_stack([logits, ratings.nearby]), ratings.levels > r)
            for scale, ratings in held.items()
            for r, logits in enumerate(self._logits(ratings.users, ratings.items, scale).T)
        ]
        return max(_fit_logistic(_joined(cases), [1.0, 0.0], stiffness=1)[1], 0)

    def _logits(self, users: Floats, items: Floats, scale: Scale) -> Floats:
        table = self._table(scale)
        logits = _parts(users, items) @ table.slopes - table.constants
        logits -= users[..., table.offset_columns] * table.by_offset
        return logits * self._sureness_of(users)[..., None]

    def _cases(self, scale: Scale, ratings: Ratings) -> list[Case]:
        users, items, levels, _ = ratings
        parts, sureness = _parts(users, items), self._sureness_of(users)[:, None]
        ones = np.ones(len(levels), np.float32)
        cuts, knots = self._ladders.cuts(scale).tolist(), self._ladders.knots(scale)
        cases = []
        for r, (cut, knot) in enumerate(zip(cuts, knots, strict=True)):
            inputs = np.column_stack([parts, -users[:, WIDTH + knot], -cut * ones, -ones])
            cases.append((sureness * inputs, levels > r))
        return cases

    def _sureness_of(self, users: Floats) -> Floats:
        return self._sureness[count_steps(users[..., EVIDENCE])]

    def _table(self, scale: Scale) -> _Table:
        table = self._tables.get(scale)
        if table is None:
            fitted = self.fitted.get(str(scale), [self.fitted[_ANY_SCALE]] * (scale.levels - 1))
            terms = np.array(fitted, np.float32).T
            constants = terms[4] * self._ladders.cuts(scale).astype(np.float32) + terms[5]
            table = _Table(terms[:3], terms[3], constants, WIDTH + self._ladders.knots(scale))
            if len(self._tables) < _KEPT_SCALES:
                self._tables[scale] = table
        return table


def _parts(users: Floats, items: Floats) -> Floats:
    parts = np.empty((len(items), 3), np.float32)
    parts[:, 0] = np.vecdot(users[..., :BIAS], items[:, :BIAS])
    parts[:, 1], parts[:, 2] = items[:, BIAS], users[..., BIAS]
    return parts


def _sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def _joined(cases: list[Case], stride: int = 1) -> Case:
    inputs = np.concatenate([inputs[::stride] for inputs, _ in cases])
    return inputs, np.concatenate([above[::stride] for _, above in cases])


def _fit_threshold(case: Case, prior: list[float], stiffness: float) -> list[float]:
    fitted = _fit_logistic(case, prior, stiffness)
    return [max(slope, _LEAST_SLOPE) for slope in fitted[:3]] + fitted[3:]


def _fit_logistic(case: Case, prior: list[float], stiffness: float) -> list[float]:
    """Newton's method, drawn toward `prior`; steps are capped so that they cannot run away."""
    inputs, above = case
    fitted = np.array(prior)
    for _ in range(25):
        chances = _sigmoid(inputs @ fitted.astype(np.float32))
        gradient = inputs.T @ (chances - above) + stiffness * (fitted - prior)
        hessian = (inputs.T * (chances * (1 - chances))) @ inputs + stiffness * np.eye(len(prior))
        step = np.linalg.solve(hessian, gradient)
        fitted -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return fitted.tolist()
