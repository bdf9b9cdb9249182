"""Fitting the blend by maximum likelihood: which item did the user choose, among all the rest?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, special

from styletwins.model.arrays import Floats
from styletwins.model.blend import DEFAULTS, LEAST, N_STAGES, TERMS

# Precisions of the prior, in choices: toward the defaults, and toward the next stage's weights.
_TO_DEFAULTS, _TO_NEIGHBOURS = 10.0, 20.0
_MOST_STEPS = 12


class Choices(NamedTuple):
    """The choices of one stage. Candidate 0 was chosen."""

    terms: Floats  # [choice, term, candidate]
    log_weights: Floats  # [choice, candidate]: how many items it stands for; -inf for none


def fit_blend(stages: Sequence[Choices]) -> Floats:
    """Return weights [stage, term], by Newton's method within bounds. No choices give DEFAULTS."""
    steps = np.diff(np.eye(N_STAGES), axis=0)
    steps[0] *= 0.3  # strangers are a case of their own
    coupling = _TO_DEFAULTS * np.eye(N_STAGES) + _TO_NEIGHBOURS * steps.T @ steps
    prior = np.kron(coupling, np.eye(len(TERMS)))

    def expand(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64], Floats]:
        by_stage = weights.reshape(N_STAGES, -1).astype(np.float32)
        losses, gradients, hessians = zip(*map(_expansion, stages, by_stage), strict=True)
        away = weights - DEFAULTS.ravel()
        loss = float(sum(losses) + away @ prior @ away / 2)
        return loss, np.concatenate(gradients) + prior @ away, linalg.block_diag(*hessians) + prior

    weights = DEFAULTS.ravel().astype(np.float64)
    loss, gradient, hessian = expand(weights)
    reach = 1.0
    for _ in range(_MOST_STEPS):
        root = linalg.cholesky(hessian)
        aim = linalg.solve_triangular(root, -gradient, trans="T")
        step = optimize.lsq_linear(root, aim, (LEAST.ravel() - weights, np.inf), "bvls").x
        if -gradient @ step < 0.5:
            break
        trial = expand(weights + reach * step)
        if trial[0] < loss:
            weights, (loss, gradient, hessian) = weights + reach * step, trial
        reach = min(2 * reach, 1) if trial[0] <= loss else reach / 4
    return np.maximum(weights.reshape(N_STAGES, -1).astype(np.float32), LEAST)


def _expansion(
    choices: Choices, weights: Floats
) -> tuple[float, NDArray[np.float64], NDArray[np.float64]]:
    """The negative log-likelihood, with its gradient and Hessian."""
    loss, gradient, hessian = 0.0, np.zeros(len(TERMS)), np.zeros((len(TERMS),) * 2)
    for first in range(0, len(choices.terms), 64):
        terms = choices.terms[first : first + 64]
        logs = special.log_softmax(weights @ terms + choices.log_weights[first : first + 64], 1)
        roots = np.exp(np.maximum(logs, -40) / 2)
        centred = terms - terms @ np.square(roots)[:, :, None]
        loss -= float(logs[:, 0].sum())
        gradient -= centred[:, :, 0].sum(axis=0)
        centred *= roots[:, None]
        hessian += (centred @ centred.transpose(0, 2, 1)).sum(axis=0)
    return loss, gradient, hessian
