"""Order exports, in which only the first row of an order may name the customer and the time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import polars as pl

STATUS_FIELDS = ("status", "cancelled")
_UNSOLD = r"(?i)^\s*(?:wc-)?(cancell?ed|failed|voided|refunded|expired|(?:checkout-)?draft)\s*$"


def problems_of(chunk: pl.DataFrame, columns: Mapping[str, str]) -> pl.Series:
    """Each row's own problem, or else that its order came to nothing."""
    causes = [pl.col("problem")]
    for field in STATUS_FIELDS:
        if field in columns:
            cell = pl.col(columns[field])
            state = cell.str.strip_chars('"').str.extract(_UNSOLD).str.to_lowercase()
            if field == "cancelled":
                state = pl.when(cell.str.contains("[1-9]")).then(pl.lit("cancelled"))
            causes.append(pl.format(f"the order is marked {{}}; --map {field}= keeps it", state))
    return chunk.select(pl.coalesce(causes)).to_series()


def with_orders_filled(
    chunks: Iterable[pl.DataFrame], order: str, shared: Sequence[str]
) -> Iterator[pl.DataFrame]:
    """Fill blanks in the `shared` columns from rows of the same order, and from no others."""
    previous = None
    for chunk in chunks:
        carried = 0 if previous is None else previous.height
        rows = chunk if previous is None else pl.concat([previous, chunk])
        # A row that leaves the order blank too, and all that belongs to it, continues the last.
        starts = pl.any_horizontal(pl.col(order, "problem", *shared).is_not_null())
        key = pl.when(pl.col("problem").is_null()).then(order).first().over(starts.cum_sum())
        rows = rows.with_columns(key.alias("key"))
        known = pl.when(pl.col("key").is_not_null())
        rows = rows.with_columns(
            pl.col(name).fill_null(known.then(pl.col(name).drop_nulls().first().over("key")))
            for name in shared
        )
        rows = rows.with_columns(pl.col(order).fill_null(pl.col("key"))).drop("key")
        previous = rows.tail(1)
        yield rows.slice(carried)
