"""What the columns of a vector mean.

An item is its factors, its bias and its evidence (the total weight of its labels). A user is the
same, followed by an offset for each threshold of the shop's main scale.
"""

from typing import Any

import numpy as np
from numba import from_dtype, types

FACTORS = 30
BIAS = FACTORS
EVIDENCE = FACTORS + 1
WIDTH = FACTORS + 2
MAX_EVIDENCE = 60_000.0  # fits float16

ITEM_TABLE = "item.taste"
TOUCH_TABLE = "item.taste_touch"


def records(dtype: np.dtype[np.void], readonly: bool = True) -> Any:
    """The numba type of an array of records."""
    return types.Array(from_dtype(dtype), 1, "C", readonly=readonly)
