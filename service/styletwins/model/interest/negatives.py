"""Drawing the items that stand in for a whole catalogue in a softmax."""

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Rows


class Negatives:
    """Draws about `size` different rows, favouring frequent ones; a small catalogue comes whole."""

    def __init__(self, frequencies: NDArray[np.floating], size: int) -> None:
        chances = frequencies.astype(np.float64) ** 0.75
        chances = np.minimum(chances * (size / chances.sum()), 1)
        if len(chances) <= size:
            chances[:] = 1
        self._ladder = np.cumsum(chances)
        self._log_chances = np.log(chances).astype(np.float32)

    def draw(self, rng: np.random.Generator) -> tuple[Rows, Floats]:
        """Return rising rows, and the log of the number of rows that each stands for."""
        found = self._ladder.searchsorted(np.arange(rng.random(), self._ladder[-1]), side="right")
        rows = np.minimum(found, len(self._ladder) - 1).astype(np.int32)
        return rows, -self._log_chances[rows]
