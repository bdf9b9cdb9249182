"""A row's prior mean, from what it touched, how much, and its description."""

from typing import Any, NamedTuple

import numpy as np

from styletwins.model.arrays import Floats

# Counts of touches are looked up in steps, about four to an octave; step s begins at COUNTS[s].
COUNTS = np.unique(np.round(2 ** (np.arange(49) / 4)) - 1)
GUESSED_TOUCHES = 5  # a description stands in for this many touches


def count_steps(counts: Any) -> Any:
    return COUNTS[1:].searchsorted(counts, side="right")


def per_touch(counts: Any) -> Any:
    """Dividing by a root keeps the noise of a sum of touches the same for every count."""
    return (counts + GUESSED_TOUCHES) ** -0.5


class Prior(NamedTuple):
    centre: Floats  # the mean features of the rows that have a description
    described: Floats  # [2, feature, column]: their own effect, and that of the touches they imply
    constants: Floats  # [step, column]
    gains: Floats  # [step, column]: how far to believe the touches

    def means(self, features: Floats | None, counts: Any = 0, touched: Any = 0) -> Floats:
        """The mean of one row or many. `touched` is the sum of what a row's touches add."""
        steps, scale = count_steps(counts), per_touch(np.asarray(counts, np.float32))[..., None]
        means = self.constants[steps] + self.gains[steps] * scale * touched
        if features is None:
            return means
        own, implied = centred(features, self.centre) @ self.described
        implied *= scale  # in place, since there may be a million rows
        implied += own
        return implied + means


def centred(features: Floats, centre: Floats) -> Floats:
    """A row with no description stays at zero, which then stands for the average."""
    return features - features.any(axis=-1, keepdims=True) * centre
