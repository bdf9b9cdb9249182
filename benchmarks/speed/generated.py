"""Generated shops of any size: long-tailed items in overlapping styles, events in time order."""

import numpy as np
import polars as pl

_CHUNK = 5_000_000


def write_shop(folder, n_events, n_users, n_items, seed=0):
    """Write events.csv and items.csv."""
    rng = np.random.default_rng(seed)
    n_styles = max(10, int(n_items**0.5 / 2))
    styles = rng.integers(n_styles, size=(n_users, 2))
    quality = rng.normal(0, 0.5, n_items)
    with (folder / "events.csv").open("wb") as file:
        for start in range(0, n_events, _CHUNK):
            size = min(_CHUNK, n_events - start)
            users = (n_users * rng.random(size) ** 1.5).astype(int)
            is_own = rng.random(size) < 0.8
            style = np.where(
                is_own, styles[users, rng.integers(2, size=size)], rng.integers(n_styles, size=size)
            )
            items = (n_items // n_styles * rng.random(size) ** 2.5).astype(int) * n_styles + style
            ratings = np.rint(2.8 + 1.2 * is_own + quality[items] + rng.normal(0, 0.7, size))
            columns = {"user": users, "item": items, "rating": ratings.clip(1, 5).astype(int)}
            at = 1_700_000_000 + np.arange(start, start + size)
            pl.DataFrame(columns | {"at": at}).write_csv(file, include_header=start == 0)
    rows = np.arange(n_items)
    items = pl.DataFrame(
        {"id": rows, "style": rows % n_styles, "price": rng.integers(5, 500, n_items)}
    )
    items.select(
        "id",
        "price",
        title=pl.format(
            "garment{} line{} style{}", pl.col("id") % 97, pl.col("id") % 1009, "style"
        ),
        categories=pl.format("c{}", pl.col("id") % 97),
        tags=pl.format("style{}", "style"),
    ).write_csv(folder / "items.csv")
