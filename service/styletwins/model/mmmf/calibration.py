"""From a score to the chance of a rating above each threshold.

    logit P(level > r) = (a x − b offset_r − c cut_r − d) / sqrt(1 + the user's uncertainty)

The four coefficients are fitted for each threshold, by logistic regression on held-out ratings.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.scales import Scale
from styletwins.model.arrays import Floats
from styletwins.model.mmmf.ladders import Ladders
from styletwins.model.mmmf.layout import BIAS, EVIDENCE, FACTORS, WIDTH

_ANY_SCALE = "any"
UNFITTED = {_ANY_SCALE: [1.5, 1.5, 1.5, 0.0]}


def scores_of(users: Floats, items: Floats) -> Floats:
    interaction = np.einsum("...k,...k->...", users[..., :FACTORS], items[:, :FACTORS])
    return interaction + users[..., BIAS] + items[:, BIAS]


class Calibration:
    def __init__(self, fitted: Mapping[str, Any], ladders: Ladders, user_doubt: Floats) -> None:
        self.fitted, self._ladders = fitted, ladders
        # A score's variance at no evidence, and the rate at which evidence takes it away.
        shares = user_doubt[1]
        self._variance = 1 * float(shares.sum())
        self._rate = float(shares @ shares) / max(float(shares.sum()), 1e-9)
        self._tables: dict[Scale, tuple[Floats, Floats, Floats, NDArray[np.intp]]] = {}

    def chances(self, users: Floats, items: Floats, scale: Scale) -> Floats:
        """P(level > r) by item and threshold, for one user or a user for each item."""
        slopes, by_offset, constants, columns = self._table(scale)
        logits = scores_of(users, items)[:, None] * slopes - users[..., columns] * by_offset
        return sigmoid((logits - constants) * self._sureness(users[..., EVIDENCE, None]))

    def liked(self, user: Floats, scale: Scale) -> tuple[float, float]:
        """The slope and intercept of logit P(liked) in the score less the user's bias."""
        slopes, by_offset, constants, columns = self._table(scale)
        r = scale.liked_level - 1
        slope, sureness = slopes.item(r), self._sureness(user.item(EVIDENCE))
        offset = slope * user.item(BIAS) - by_offset.item(r) * user.item(columns[r])
        return slope * sureness, (offset - constants.item(r)) * sureness

    def refitted(
        self, held: Mapping[Scale, tuple[Floats, Floats, NDArray[np.uint8]]]
    ) -> "Calibration":
        """Fit to the users, items and levels of held-out ratings on each scale."""
        cases = {scale: self._cases(scale, *ratings) for scale, ratings in held.items()}
        inputs, above = (
            np.concatenate(parts)
            for parts in zip(*(case for each in cases.values() for case in each))
        )
        some = slice(None, None, 1 + len(above) // 50_000)
        pooled = fit_logistic(inputs[some], above[some], np.array(UNFITTED[_ANY_SCALE]), 10)
        self.fitted = {_ANY_SCALE: pooled.tolist()} | {
            str(scale): [fit_logistic(*case, pooled, 50).tolist() for case in each]
            for scale, each in cases.items()
        }
        self._tables = {}
        return self

    def _cases(self, scale, users, items, levels):
        scores, sureness = scores_of(users, items), self._sureness(users[:, EVIDENCE, None])
        ones = np.ones_like(scores)
        return [
            (
                sureness
                * np.column_stack([scores, -users[:, WIDTH + knot], -float(cut) * ones, -ones]),
                levels > r,
            )
            for r, (cut, knot) in enumerate(
                zip(self._ladders.cuts(scale), self._ladders.knots(scale))
            )
        ]

    def _sureness(self, evidence: Any) -> Any:
        return (1 + self._variance / (1 + self._rate * evidence)) ** -0.5

    def _table(self, scale: Scale) -> tuple[Floats, Floats, Floats, NDArray[np.intp]]:
        if scale in self._tables:
            return self._tables[scale]
        fitted = self.fitted.get(str(scale), [self.fitted[_ANY_SCALE]] * (scale.levels - 1))
        slopes, by_offset, by_cut, shifts = np.array(fitted, np.float32).T
        constants = by_cut * self._ladders.cuts(scale).astype(np.float32) + shifts
        table = slopes, by_offset, constants, WIDTH + self._ladders.knots(scale)
        if len(self._tables) < 128:  # requests may name any scale
            self._tables[scale] = table
        return table


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def fit_logistic(
    inputs: Floats, above: NDArray[np.bool_], prior: Floats, stiffness: float
) -> Floats:
    """Newton's method, drawn toward `prior`; steps are capped so that they cannot run away."""
    fitted = prior.astype(np.float64)
    for _ in range(25):
        chances = sigmoid(inputs @ fitted.astype(np.float32))
        gradient = inputs.T @ (chances - above) + stiffness * (fitted - prior)
        hessian = (inputs.T * (chances * (1 - chances))) @ inputs + stiffness * np.eye(len(prior))
        step = np.linalg.solve(hessian, gradient)
        fitted -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return fitted.astype(np.float32)
