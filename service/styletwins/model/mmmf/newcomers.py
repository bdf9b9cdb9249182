"""Priors for short histories, which the rows seen in training may say little about.

A user with three ratings is either a light user, or any user at their start. So the prior for
each small count mixes the regression's own with one fitted on longer histories, cut short.
"""

import numpy as np

from styletwins.model.arrays import Floats
from styletwins.model.mmmf.layout import BIAS, EVIDENCE, FACTORS, WIDTH
from styletwins.model.mmmf.prior import COUNTS, Prior, count_steps, per_touch
from styletwins.model.mmmf.touches import Matrix

_LONGEST = 20
_SAMPLE = 8_000
_FEW_USERS = 10
_RIDGE = 20  # cases
_LIGHT_ODDS = 0.05  # far below even, since a prediction matters only to those who come back


def prior_for_no_touches(prior: Prior, means: Floats, described: Floats) -> tuple[Prior, Floats]:
    """Refit the constant for no touches to these rows' means; also return the variance left."""
    constants = prior.constants.copy()
    missed = means - prior.means(described)
    constants[0] += missed.sum(axis=0) / max(len(missed), 1)
    unexplained = missed.var(axis=0) if len(missed) else np.zeros(WIDTH, np.float32)
    return prior._replace(constants=constants), unexplained


def choices(users: Floats, touches: Matrix, items: Floats) -> Floats:
    """Each item's mean score among those who touched it, less its score for the average user."""
    counts = touches.sum(axis=1)
    weights = per_touch(counts)[:, None]  # between weighing all users alike and all touches
    average = users[counts > 0].sum(axis=0) / max(np.count_nonzero(counts), 1)
    away = touches.T @ (weights * (users - average)) / (touches.T @ weights + 1e-9)
    lift = np.vecdot(away[:, :FACTORS], items[:, :FACTORS]) + away[:, BIAS]
    return lift * items[:, EVIDENCE] / (items[:, EVIDENCE] + _RIDGE)


def prior_for_few_touches(
    prior: Prior,
    means: Floats,
    described: Floats,
    touches: Matrix,
    touch_table: Floats,
    items: Floats,
    rng: np.random.Generator,
) -> tuple[Prior, Floats]:
    """Return the mixed prior, and by step the variance of full histories' `means` around it.

    People choose items that suit them, so the average user's vector scores chosen items too low.
    The fit is therefore to scores: what a user's whole history says of one more of their items.
    """
    touches = touches.copy()
    touches.eliminate_zeros()
    lengths = np.diff(touches.indptr)
    constants, gains = prior.constants.copy(), prior.gains.copy()
    unexplained = np.zeros_like(constants)
    if np.count_nonzero(lengths) < _FEW_USERS:
        return prior, unexplained
    users = rng.choice(np.flatnonzero(lengths), _SAMPLE)
    firsts, ends = touches.indptr[users], lengths[users]
    asked = rng.integers(ends)
    partners = items[touches.indices[firsts + asked]]
    partners[:, BIAS], partners[:, EVIDENCE] = 1, 0
    touched, count = np.zeros_like(partners), 0
    users_at_step = np.bincount(count_steps(lengths), minlength=len(COUNTS))
    for step in range(count_steps(_LONGEST) + 1):
        # In a large shop, the sample may hold none of the few who have long histories.
        if min(np.count_nonzero(n > COUNTS[step]) for n in (lengths, ends)) < _FEW_USERS:
            break
        while count < COUNTS[step]:
            other = (asked + 1 + rng.integers(np.maximum(ends - 1, 1))) % ends
            touched += touch_table[touches.indices[firsts + other]]
            count += 1
        longer = np.flatnonzero(ends > count)
        known = per_touch(count) * touched[longer]
        missed = means[users[longer]] - prior.means(described[users[longer]], count)
        constant, gain = _fit_scores(missed, known, partners[longer])
        # A user who ends with n touches is found at any one count with chance 1/n.
        starting = (1 / lengths[lengths > count]).sum()
        light = _LIGHT_ODDS * users_at_step[step] / (COUNTS[step + 1] - count) if count else 0
        share = starting / (starting + light)
        constants[step] += share * constant
        gains[step] += share * (gain - gains[step])
        unexplained[step] = share * (missed - gain * known).var(axis=0)
    return prior._replace(constants=constants, gains=gains), unexplained


def _fit_scores(missed: Floats, known: Floats, partners: Floats) -> tuple[Floats, Floats]:
    """Fit missed·partner by (constant + gain known)·partner; factors share a gain."""
    average = missed.mean(axis=0)
    products = known * partners
    inputs = np.column_stack([partners, products[:, :BIAS].sum(axis=1), products[:, BIAS]])
    ridge = inputs.T @ inputs + np.diag(1e-6 + _RIDGE * np.square(inputs).mean(axis=0))
    fitted = np.linalg.solve(ridge, inputs.T @ np.vecdot(missed - average, partners))
    by_factors, by_bias = np.maximum(fitted[WIDTH:], 0)
    return average + fitted[:WIDTH], np.where(np.arange(WIDTH) < BIAS, by_factors, by_bias)
