"""Candidates for the largest `vectors @ query + boosts`, without scanning every row.

At training (index_building.py; it returns no arrays for a table small enough to scan):

    arrays |= build_index(vectors, sample_queries, "index.", boosts)

When serving:

    index = VectorIndex.stored(arrays, "index.")        # None for a small table
    boosts = index.boosts(popularity)                   # visits every row: keep it between changes
    rows, scores = index.candidates(vectors, query, allowed, k, boosts)

`rows` rise, are all allowed, and number at least min(k, allowed rows); `scores` are their exact
`vectors[rows] @ query + popularity[rows]`. Re-score them if need be, and cut with `select`.
`vectors` is the current table: rows changed since the build are found by their old vector, and
rows added since are always candidates. `allowed` has exclusions taken out already, and may be
shorter than the table. Neither `boosts` nor `allowed` need be what the index was built with.

To weigh the boosts by w > 0 for one user, divide the query by w. Use one `k` for all pages that
must agree exactly: a larger one may turn up a row that a smaller one missed. When `k` is beyond
MAX_DEPTH, or few rows are allowed, every allowed row is returned.

The index is an inverted file. Rows are clustered, and kept in cluster order as 8-bit offsets from
their centroid. A query visits clusters by mean score plus a multiple of the spread of scores,
until it has seen the number of rows that gave the wanted recall at the build.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Mask, Rows
from styletwins.model.index_kernels import row_scores, scan_clusters

MAX_DEPTH = 2000
_HOT_ROWS = 1024
_SAMPLE_STRIDE = 127  # a prime, so as not to keep step with a pattern in the rows
_EXACT_COST = 12  # of scoring a row exactly, in rows of 8-bit codes
# A filter that passes a share f of the rows makes a query scan f ** -_FILTER_POWER times more.
_FILTER_POWER = 0.45


class Boosts(NamedTuple):
    """An additive term per row, arranged for one index."""

    by_row: Floats
    by_slot: Floats  # -inf for padding and for hot rows
    means: Floats  # per cluster, hot rows aside
    variances: Floats
    hot_rows: Rows  # so far above their clusters that every query scores them


class VectorIndex(NamedTuple):
    """Only plain arrays, all of which may be read-only memory maps. w is d, rounded up."""

    whitening: Floats  # (w, d): takes a query into the space of the centroids and codes
    centroids: Floats  # (clusters, w)
    variances: Floats  # (clusters,): of the offsets, per dimension
    steps: Floats  # (clusters,): what one unit of a code is worth
    starts: Rows  # (clusters + 1,): first slot of each cluster, a multiple of TILE
    slots: Rows  # the row in each slot; -1 pads a cluster's last tile
    codes: NDArray[np.int8]  # (tiles, w × TILE): within a tile, one dimension after another
    plan: NDArray[np.float64]  # rows indexed; slots to scan; spreads added to a cluster's mean

    @classmethod
    def stored(cls, arrays: Mapping[str, NDArray[Any]], prefix: str) -> "VectorIndex | None":
        if prefix + "plan" not in arrays:
            return None
        return cls(*(np.asarray(arrays[prefix + name]) for name in cls._fields))

    def boosts(self, by_row: Floats) -> Boosts:
        """Arrange a finite additive term, which has an entry for every row that may be allowed."""
        by_row = np.array(by_row, np.float32)
        by_slot = by_row.take(self.slots)
        ordinary = self.slots >= 0
        means, _ = self._moments(by_slot, ordinary)
        excess = np.where(ordinary, by_slot - np.repeat(means, np.diff(self.starts)), 0)
        above = np.flatnonzero(excess > 0)
        hot = above[excess[above].argpartition(-min(_HOT_ROWS, len(above)))[-_HOT_ROWS:]]
        ordinary[hot] = False
        means, variances = self._moments(by_slot, ordinary)
        by_slot[~ordinary] = -np.inf
        return Boosts(by_row, by_slot, means, variances, self.slots[hot])

    def candidates(
        self, vectors: Floats, query: Floats, allowed: Mask, k: int, boosts: Boosts
    ) -> tuple[Rows, Floats]:
        """Return `rows` and their exact scores."""
        rows = self.rows(query, allowed[: len(vectors)], k, boosts)
        return rows, row_scores(vectors, rows, query, boosts.by_row)

    def rows(self, query: Floats, allowed: Mask, k: int, boosts: Boosts) -> Rows:
        """Return allowed rows that very likely include the best `k`."""
        n_indexed, budget = int(self.plan[0]), float(self.plan[1])
        allowed = allowed[: len(boosts.by_row)]
        sampled = int(np.count_nonzero(allowed[:n_indexed:_SAMPLE_STRIDE]))
        share = min(max(sampled, 1) * _SAMPLE_STRIDE / n_indexed, 1)
        to_scan = min(budget * share**-_FILTER_POWER, n_indexed)
        if k > MAX_DEPTH or share * n_indexed * _EXACT_COST <= to_scan:
            return np.flatnonzero(allowed).astype(np.int32)
        whitened = self.whitening @ query
        centres = self.centroids @ whitened
        order = np.argsort(-self.promise(centres, whitened, boosts, float(self.plan[2])))
        found = scan_clusters(
            self.codes, self.slots, self.starts, self.steps, boosts.by_slot,
            order, centres, whitened, allowed, int(to_scan * share), k + k // 4 + 20,
        )  # fmt: skip
        hot = boosts.hot_rows[boosts.hot_rows < len(allowed)]
        added = n_indexed + np.flatnonzero(allowed[n_indexed:])
        return np.sort(np.concatenate([found, hot[allowed[hot]], added], dtype=np.int32))

    def promise(self, centres: Floats, whitened: Floats, boosts: Boosts, spreads: float) -> Floats:
        """Return how high each cluster's best scores may reach, given its centroid's."""
        variances = self.variances * (whitened @ whitened) + boosts.variances
        return centres + boosts.means + spreads * np.sqrt(variances)

    def _moments(self, by_slot: Floats, counted: Mask) -> tuple[Floats, Floats]:
        firsts = self.starts[:-1]
        values = by_slot * counted
        sizes = np.maximum(np.add.reduceat(counted, firsts, dtype=np.float32), 1)
        means = np.divide(np.add.reduceat(values, firsts), sizes)
        return means, np.maximum(np.add.reduceat(values * values, firsts) / sizes - means**2, 0)
