"""numba's types for arrays that a kernel only reads.

They take writable and read-only arrays alike, so a kernel is compiled once, when it is imported.
"""

from numba import types

FLOATS = types.Array(types.float32, 1, "C", readonly=True)
TABLE = types.Array(types.float32, 2, "C", readonly=True)
ROWS = types.Array(types.int32, 1, "C", readonly=True)
LONGS = types.Array(types.int64, 1, "C", readonly=True)
MASK = types.Array(types.boolean, 1, "C", readonly=True)

# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
VECTORISED = {"reassoc", "contract"}
