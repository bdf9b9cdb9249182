"""What the columns of a vector mean.

An item is its factors, its choice, its bias and its evidence (the total weight of its labels). A
user is the same, followed by an offset for each threshold of the shop's main scale.

Choice scores like one more factor. An item's is how much better it suits those who chose it than
the average user; a user's is near 1 while little is known of them, and 0 from about 20 touches.
"""

from typing import Any

import numpy as np
from numba import from_dtype, types

FACTORS = 29
CHOICE, BIAS, EVIDENCE, WIDTH = range(FACTORS, FACTORS + 4)
MAX_EVIDENCE = 60_000.0  # fits float16

ITEM_TABLE = "item.taste"
TOUCH_TABLE = "item.taste_touch"


def records(dtype: np.dtype[np.void], readonly: bool = True) -> Any:
    """The numba type of an array of records."""
    return types.Array(from_dtype(dtype), 1, "C", readonly=readonly)
