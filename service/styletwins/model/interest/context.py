"""How much each of a user's touches counts toward their next one."""

import numpy as np
from numba import njit

from styletwins.model.arrays import Floats, Longs
from styletwins.model.interest.layout import N_HABITS, PUSH
from styletwins.model.signatures import FLOATS, LONGS

_DECAYS = (0.7, 0.98, 0.995)  # per touch, for SHORT, LONG and PUSH
_POWER = 0.75
_DAY = 86_400_000


@njit(cache=True, nogil=True, inline="always")
def tied_before(at: Longs, end: int, recency: float, decay: float) -> tuple[int, float, float]:
    """Step back over the touches that end at `end` and share a time, the newest weighing `recency`.

    Returns where they start, their mean weight, and the weight of the touch before them.
    """
    start, total = end, 0.0
    while start > 0 and at[start - 1] == at[end - 1]:
        start -= 1
        total += recency
        recency = recency * decay if recency > 1e-9 else 0.0
    return start, total / (end - start), recency


@njit((LONGS, FLOATS), cache=True, nogil=True)
def weigh(at: Longs, pulls: Floats) -> tuple[Floats, Floats]:
    """Return the touches' weights [3, n] in the three sums, and the user's habits.

    The k-th newest touch weighs decay^k, and touches at the same time share their weights evenly.
    A sum is divided by its total weight to a power below 1, so more evidence says more.
    """
    n = len(at)
    weights = np.zeros((3, n), np.float32)
    for channel in range(3):
        decay, sign = _DECAYS[channel], -1.0 if channel == PUSH else 1.0
        end, recency, total = n, 1.0, 0.0
        while end > 0 and recency > 2e-3:
            start, shared, recency = tied_before(at, end, recency, decay)
            for place in range(start, end):
                weights[channel, place] = shared * max(sign * pulls[place], 0.0)
                total += shared
            end = start
        scale = np.float32(max(total, 1.0) ** -_POWER)
        for place in range(end, n):
            weights[channel, place] *= scale

    habits = np.zeros(N_HABITS, np.float32)
    length = np.log(1.0 + n)
    habits[0] = 1.0
    habits[1] = n == 0
    habits[2] = min(length, 1.5) / 1.5
    habits[3] = min(length, 3.0) / 3.0
    habits[4] = length / 5.0
    for slot, back in ((5, 1), (6, 5)):
        if n > 1 and at[max(n - 1 - back, 0)] > 0:
            gap = (at[n - 1] - at[max(n - 1 - back, 0)]) / min(back, n - 1)
            habits[slot] = 1.0 - min(np.log(1.0 + gap / _DAY) / 6.0, 1.0)
            habits[7] = 1.0 - min(np.log(1.0 + gap / 1000) / 12.0, 1.0)
    return weights, habits
