"""The comparisons that the benchmark can make."""

from typing import NamedTuple

from styletwins.evaluation import protocols
from styletwins.evaluation.ratings import KNOWN_RATINGS


class Row(NamedTuple):
    name: str
    trial: protocols.Trial
    metrics: tuple[str, ...]  # peers are tuned for the first
    rivals: tuple[str, ...]
    seeds: int


ROWS = {
    row.name: row
    for row in (
        Row(
            "replay",
            protocols.REPLAY,
            ("ndcg",),
            ("implicit-als", "ease", "trending", "popularity"),
            seeds=1,
        ),
        Row(
            "holdout-ratings",
            protocols.HOLDOUT_RATINGS,
            ("rmse", "twins", "calibration"),
            ("cmfrec", "surprise", "biases", "pearson"),
            seeds=3,
        ),
        Row(
            "holdout-lists",
            protocols.HOLDOUT_LISTS,
            ("ndcg",),
            ("ease", "implicit-als", "popularity"),
            seeds=1,
        ),
        Row(
            "weak-strong",
            protocols.WEAK_STRONG,
            ("nmae_weak", "nmae_strong"),
            ("biases",),
            seeds=10,
        ),
        Row(
            "newcomer",
            protocols.NEWCOMER,
            tuple(f"rmse_{known}" for known in KNOWN_RATINGS),
            ("zero-priors", "biases"),
            seeds=3,
        ),
    )
}
