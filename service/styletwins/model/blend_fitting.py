"""Fitting the blend by maximum likelihood: which item did the user choose, among all the rest?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, special

from styletwins.model.arrays import Floats
from styletwins.model.blend import BY_LIKED, BY_NEIGHBOURS, DEFAULTS, LEAST, N_STAGES

# Precisions of the prior, in choices: toward the defaults, and toward the next stage's weights.
_TO_DEFAULTS, _TO_NEIGHBOURS = 10.0, 20.0
_MOST_STEPS = 12
_HEAD = 100
_FINE_TERMS = [BY_NEIGHBOURS, BY_LIKED]
_LEAST_REST = 0.4


class Choices(NamedTuple):
    """The choices of one stage. Candidate 0 was chosen."""

    terms: Floats  # [choice, term, candidate]
    log_weights: Floats  # [choice, candidate]: how many items it stands for; -inf for none


def fit_blend(stages: Sequence[Choices]) -> Floats:
    """Return weights [stage, term]. No choices give DEFAULTS.

    Terms that tell the head of a list from its tail say less about the order within the head,
    which is what users see. So a second fit, within heads, weighs _FINE_TERMS against the rest.
    """
    weights = _likeliest(stages, DEFAULTS, LEAST)
    heads = list(map(_within_head, stages, weights))
    centre = np.insert(weights[:, _FINE_TERMS], 0, 1, axis=1)
    refitted = _likeliest(heads, centre, np.insert(LEAST[:, _FINE_TERMS], 0, _LEAST_REST, axis=1))
    weights[1:, _FINE_TERMS] = refitted[1:, 1:] / refitted[1:, :1]
    return np.maximum(weights, LEAST)


def _within_head(choices: Choices, weights: Floats) -> Choices:
    """The choices of an item in the head, among the head. Terms: the rest, then _FINE_TERMS."""
    scores, fine = weights @ choices.terms, choices.terms[:, _FINE_TERMS]
    order, ranks = np.argsort(-scores, axis=1), np.empty_like(scores)
    passed = np.take_along_axis(np.exp(choices.log_weights), order, 1).cumsum(axis=1)
    np.put_along_axis(ranks, order, passed, 1)
    terms = np.insert(fine, 0, scores - weights[_FINE_TERMS] @ fine, axis=1)
    log_weights = np.where(ranks <= _HEAD, choices.log_weights, np.float32(-np.inf))
    kept = ranks[:, 0] <= _HEAD
    return Choices(terms[kept], log_weights[kept])


def _likeliest(stages: Sequence[Choices], centre: Floats, least: Floats) -> Floats:
    """Newton's method within bounds, under a prior about `centre`."""
    steps = np.diff(np.eye(N_STAGES), axis=0)
    steps[0] *= 0.3  # strangers are a case of their own
    coupling = _TO_DEFAULTS * np.eye(N_STAGES) + _TO_NEIGHBOURS * steps.T @ steps
    prior = np.kron(coupling, np.eye(centre.shape[1]))

    def expand(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64], Floats]:
        by_stage = weights.reshape(N_STAGES, -1).astype(np.float32)
        losses, gradients, hessians = zip(*map(_expansion, stages, by_stage), strict=True)
        away = weights - centre.ravel()
        loss = float(sum(losses) + away @ prior @ away / 2)
        return loss, np.concatenate(gradients) + prior @ away, linalg.block_diag(*hessians) + prior

    weights = centre.ravel().astype(np.float64)
    loss, gradient, hessian = expand(weights)
    reach = 1.0
    for _ in range(_MOST_STEPS):
        root = linalg.cholesky(hessian)
        aim = linalg.solve_triangular(root, -gradient, trans="T")
        step = optimize.lsq_linear(root, aim, (least.ravel() - weights, np.inf), "bvls").x
        if -gradient @ step < 0.5:
            break
        trial = expand(weights + reach * step)
        if trial[0] < loss:
            weights, (loss, gradient, hessian) = weights + reach * step, trial
        reach = min(2 * reach, 1) if trial[0] <= loss else reach / 4
    return np.maximum(weights.reshape(N_STAGES, -1).astype(np.float32), least)


def _expansion(
    choices: Choices, weights: Floats
) -> tuple[float, NDArray[np.float64], NDArray[np.float64]]:
    """The negative log-likelihood, with its gradient and Hessian."""
    loss, gradient, hessian = 0.0, np.zeros(len(weights)), np.zeros((len(weights),) * 2)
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
