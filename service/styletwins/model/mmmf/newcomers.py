"""Priors for short histories, which the rows seen in training may say little about.

A user with three ratings is either a light user, or any user at their start. So the prior for
each small count mixes the regression's own with one fitted on longer histories, cut short.
"""

import numpy as np

from styletwins.model.arrays import Floats
from styletwins.model.mmmf.layout import WIDTH
from styletwins.model.mmmf.prior import COUNTS, Prior, count_steps, per_touch
from styletwins.model.mmmf.touches import Matrix

_LONGEST = 20
_SAMPLE = 2_000
_FEW_ROWS = 10
_LIGHT_ODDS = 1.0


def prior_for_no_touches(prior: Prior, means: Floats, described: Floats) -> tuple[Prior, Floats]:
    """Refit the constant for no touches to these rows' means; also return the variance left."""
    constants = prior.constants.copy()
    missed = means - prior.means(described)
    constants[0] += missed.sum(axis=0) / max(len(missed), 1)
    unexplained = missed.var(axis=0) if len(missed) else np.zeros(WIDTH, np.float32)
    return prior._replace(constants=constants), unexplained


def prior_for_few_touches(
    prior: Prior,
    means: Floats,
    described: Floats,
    touches: Matrix,
    touch_table: Floats,
    rng: np.random.Generator,
) -> tuple[Prior, Floats]:
    """Return the mixed prior, and by step the variance of full histories' `means` around it."""
    touches = touches.copy()
    touches.eliminate_zeros()
    lengths = np.diff(touches.indptr)
    rows_at_step = np.bincount(count_steps(lengths), minlength=len(COUNTS))
    constants, gains = prior.constants.copy(), prior.gains.copy()
    unexplained = np.zeros_like(constants)
    for step, count in enumerate(COUNTS[COUNTS <= _LONGEST].astype(int).tolist()):
        longer = np.flatnonzero(lengths > count)
        if len(longer) < _FEW_ROWS:
            break
        rows = rng.choice(longer, _SAMPLE)
        picks = touches.indptr[rows, None] + rng.integers(
            lengths[rows, None], size=(_SAMPLE, count)
        )
        touched = per_touch(count) * touch_table[touches.indices[picks]].sum(axis=1)
        missed = means[rows] - prior.means(described[rows], count)
        away = touched - touched.mean(axis=0)
        slopes = np.maximum((away * missed).sum(axis=0), 0) / (np.square(away).sum(axis=0) + 1e-9)
        missed -= slopes * touched
        # A user who ends with n touches is found at any one count with chance 1/n.
        starting = (1 / lengths[longer]).sum()
        light = _LIGHT_ODDS * rows_at_step[step] / (COUNTS[step + 1] - count) if count else 0
        share = starting / (starting + light)
        constants[step] += share * missed.mean(axis=0)
        gains[step] += share * (slopes - gains[step])
        unexplained[step] = share * missed.var(axis=0)
    return prior._replace(constants=constants, gains=gains), unexplained
