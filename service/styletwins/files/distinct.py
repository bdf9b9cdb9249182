"""Running a Python parser over a column, once for each distinct value."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import DTypeLike, NDArray

from styletwins.domain.errors import InvalidInputError


class Parsed(NamedTuple):
    values: NDArray[Any]  # by row; `blank` where there is a cause
    causes: pl.Series | None  # by row, null where the row is sound; None if all are


def parse_distinct(
    columns: pl.DataFrame,
    parse: Callable[..., Any],
    blank: Any = 0,
    field: str = "",
    dtype: DTypeLike = np.int64,
) -> Parsed:
    """Call `parse(*cells)` for each distinct row, in order of appearance.

    It returns a value of `dtype`, as `blank` is, or raises InvalidInputError.
    """
    codes, rows = _factorize(columns)
    values, causes = [], {}
    for row in rows:
        try:
            values.append(parse(*row))
        except InvalidInputError as error:
            causes[len(values)] = f"{field}: {error.message}" if field else error.message
            values.append(blank)
    by_row = np.array(values, dtype).take(codes)
    if not causes:
        return Parsed(by_row, None)
    return Parsed(by_row, pl.Series(map(causes.get, range(len(rows))), dtype=pl.String)[codes])


def _factorize(columns: pl.DataFrame) -> tuple[NDArray[np.intp], list[tuple[Any, ...]]]:
    if columns.width == 1:
        column = columns.to_series()
        distinct = column.unique(maintain_order=True).drop_nulls()
        codes = column.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64)
        rows = [*zip(distinct.to_list()), *[(None,)] * column.has_nulls()]
        return codes.fill_null(len(distinct)).to_numpy(), rows
    combinations = columns.unique(maintain_order=True)
    numbered = combinations.with_row_index("code")
    joined = columns.join(
        numbered, columns.columns, "left", nulls_equal=True, maintain_order="left"
    )
    return joined["code"].cast(pl.Int64).to_numpy(), combinations.rows()
