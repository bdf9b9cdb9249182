"""What a user's vector misses near an item: their surprise at the ratings of items much like it.

    nearby = Σ_j k_j (−slope_j) / (Σ_j k_j + 1),    k_j = max(cos(v, v_j), 0)⁸

A sequel, or a second dress of one cut, is too narrow a likeness to earn a factor of its own.
"""

import numpy as np
from numba import njit, types
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Longs, unit_rows
from styletwins.model.mmmf.labels import LABEL, SIGNAL, Labels
from styletwins.model.mmmf.layout import FACTORS, WIDTH, records
from styletwins.model.mmmf.newton import derivatives
from styletwins.model.signatures import FLOATS, LONGS, TABLE, VECTORISED

_MOST_LABELS = 2_000  # a user's newest


def nearby_surprise(
    labels: Labels,
    starts: Longs,
    ladders: NDArray[np.void],
    users: Floats,
    items: Floats,
    asked: Floats,
    asked_starts: Longs,
) -> Floats:
    """One value for each item vector in `asked`, which are grouped by user as the labels are."""
    slopes, _ = derivatives(labels, starts, ladders, items, users)
    directions = np.zeros_like(asked)  # whole rows vectorise better
    directions[:, :FACTORS] = unit_rows(asked[:, :FACTORS])
    sums = np.zeros((len(asked), 2), np.float32)
    _add_up(labels, starts, slopes, items, directions, asked_starts, sums)
    return sums[:, 0] / (sums[:, 1] + 1)


@njit(
    (records(LABEL), LONGS, FLOATS, TABLE, TABLE, LONGS, types.float32[:, ::1]),
    cache=True,
    nogil=True,
    fastmath=VECTORISED,
    error_model="numpy",
)
def _add_up(
    labels: Labels,
    starts: Longs,
    slopes: Floats,
    items: Floats,
    directions: Floats,
    asked_starts: Longs,
    sums: Floats,
) -> None:
    for user in range(len(starts) - 1):
        if asked_starts[user] == asked_starts[user + 1]:
            continue
        for j in range(max(starts[user], starts[user + 1] - _MOST_LABELS), starts[user + 1]):
            if labels[j]["ladder"] == SIGNAL or not labels[j]["weight"]:
                continue
            rated, square = labels[j]["partner"], np.float32(1e-12)
            for k in range(FACTORS):
                square += items[rated, k] * items[rated, k]
            for place in range(asked_starts[user], asked_starts[user + 1]):
                along = np.float32(0)
                for k in range(WIDTH):
                    along += directions[place, k] * items[rated, k]
                likeness = (max(along, np.float32(0)) ** 2 / square) ** 4
                sums[place, 0] -= likeness * slopes[j]
                sums[place, 1] += likeness
