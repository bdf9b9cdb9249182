"""Names for the kinds of array that ranking passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Rows: TypeAlias = NDArray[np.int32]
Longs: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

NO_ROWS: Rows = np.empty(0, np.int32)


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length 1; a row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))
    return vectors / np.maximum(lengths, np.float32(1e-12))[..., None]


def as_stored(table: NDArray[np.floating]) -> Floats:
    """Round a table as the store will, so that what is evaluated is what is served."""
    return table.astype(np.float16).astype(np.float32)


def with_room(table: NDArray[Any], n_rows: int, fill: float = 0) -> NDArray[Any]:
    """Return the table if it has `n_rows`, or else a longer copy with rows to spare."""
    if len(table) >= n_rows:
        return table
    longer = np.full((n_rows + n_rows // 4 + 16, *table.shape[1:]), fill, table.dtype)
    longer[: len(table)] = table
    return longer


def as_rows(rows: NDArray[np.integer]) -> Rows:
    return np.ascontiguousarray(rows, np.int32)
