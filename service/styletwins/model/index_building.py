"""Building a VectorIndex, and measuring how much of it a query must scan."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from styletwins.model.arrays import Floats, Longs
from styletwins.model.index import Boosts, VectorIndex
from styletwins.model.index_kernels import GROUP, TILE

MIN_ROWS = 50_000
_CLUSTERS_PER_ROOT = 2
_SAMPLE_PER_CLUSTER = 48
_ITERATIONS = 8
_CHUNK_ROWS = 1 << 13
_TRIAL_QUERIES = 400
# Trials ask for more than ten, since a list also skips what its user has seen.
_TRIAL_DEPTH = 20
_TRIAL_RECALL = 0.985
_TRIAL_SPREADS = (0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0)
# Whatever the trials say, since boosts and vectors drift after them.
_LEAST_SCAN_PER_ROOT = 40


def build_index(
    vectors: Floats, queries: Floats, prefix: str, boosts: Floats | None = None
) -> dict[str, NDArray[Any]]:
    """Return an index's arrays, with names that start with `prefix`; none for a small table.

    `queries` are a fair sample of those to come (some hundreds or more), and `boosts` today's
    additive term. Both steer the clustering and set how much a query scans.
    """
    if len(vectors) < MIN_ROWS:
        return {}
    random = np.random.default_rng(0)
    queries = queries[random.permutation(np.flatnonzero(queries.any(axis=1)))[:20_000]]
    if not len(queries):
        queries = random.standard_normal((_TRIAL_QUERIES, vectors.shape[1]), np.float32)
    boosts = np.zeros(len(vectors), np.float32) if boosts is None else boosts
    # One thread, so that the result does not depend on the machine's count.
    with threadpool_limits(1):
        root = _metric_root(queries)
        clusters = _cluster(vectors, root, boosts, random)
        index = _encode(vectors, root, clusters)
        index = _tuned(index, vectors, queries[:_TRIAL_QUERIES], index.boosts(boosts), clusters)
    return {prefix + name: array for name, array in index._asdict().items()}


def _metric_root(queries: Floats) -> Floats:
    """Return R such that |(x − y) R| is how far the scores of x and y typically differ."""
    spectrum, axes = np.linalg.eigh(queries.T.astype(np.float64) @ queries / len(queries))
    # The floor keeps directions that no sampled query took.
    root = axes * np.sqrt(spectrum + 0.01 * spectrum.mean())
    return np.pad(root, ((0, 0), (0, -len(root) % GROUP))).astype(np.float32)


def _cluster(vectors: Floats, root: Floats, boosts: Floats, random: np.random.Generator) -> Longs:
    """Return each row's cluster, numbered without gaps."""

    def points(rows: slice | Longs) -> Floats:
        return np.column_stack([vectors[rows] @ root, boosts[rows]])

    n_clusters = int(_CLUSTERS_PER_ROOT * np.sqrt(len(vectors)))
    sample = random.choice(len(vectors), n_clusters * _SAMPLE_PER_CLUSTER)
    means = KMeans(n_clusters, init="random", n_init=1, max_iter=_ITERATIONS, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # equal rows
        means.fit(points(sample))
    labels = np.concatenate([means.predict(points(chunk)) for chunk in _chunks(len(vectors))])
    return np.unique(labels, return_inverse=True)[1]


def _encode(vectors: Floats, root: Floats, clusters: Longs) -> VectorIndex:
    sizes, width = np.bincount(clusters), root.shape[1]
    starts = np.append(0, np.cumsum(-(-sizes // TILE) * TILE)).astype(np.int32)
    centroids = np.empty((len(sizes), width), np.float32)
    variances, steps = np.empty((2, len(sizes)), np.float32)
    slots = np.full(starts[-1], -1, np.int32)
    codes = np.zeros((starts[-1], width), np.int8)
    members = np.split(clusters.argsort(kind="stable"), np.cumsum(sizes)[:-1])
    for cluster, rows in enumerate(members):
        offsets = vectors[rows] @ root
        centroids[cluster] = offsets.mean(axis=0)
        offsets -= centroids[cluster]
        variances[cluster] = np.square(offsets).mean()
        steps[cluster] = max(np.abs(offsets).max() / 127, 1e-30)
        filled = slice(starts[cluster], starts[cluster] + len(rows))
        slots[filled], codes[filled] = rows, np.rint(offsets / steps[cluster])
    tiles = codes.reshape(-1, TILE, width).transpose(0, 2, 1).reshape(-1, width * TILE)
    plan = np.array([len(vectors), len(slots), 0], np.float64)
    whitening = np.ascontiguousarray(np.linalg.pinv(root))
    return VectorIndex(whitening, centroids, variances, steps, starts, slots, tiles, plan)


def _tuned(
    index: VectorIndex, vectors: Floats, queries: Floats, boosts: Boosts, clusters: Longs
) -> VectorIndex:
    """Choose the order of visits that reaches the trial recall soonest, and note how soon."""
    sizes = np.bincount(clusters)
    needed: dict[float, list[Longs]] = {spreads: [] for spreads in _TRIAL_SPREADS}
    for query, best in zip(queries, _true_best(vectors, queries, boosts.by_row), strict=True):
        whitened = index.whitening @ query
        centres = index.centroids @ whitened
        is_scanned = ~np.isin(best, boosts.hot_rows)
        for spreads, costs in needed.items():
            order = np.argsort(-index.promise(centres, whitened, boosts, spreads))
            seen_after = np.empty_like(sizes)
            seen_after[order] = np.cumsum(sizes[order])
            costs.append((seen_after - sizes)[clusters[best]] * is_scanned)
    budget, spreads = min((np.quantile(costs, _TRIAL_RECALL), s) for s, costs in needed.items())
    budget = max(budget, _LEAST_SCAN_PER_ROOT * np.sqrt(len(vectors)))
    return index._replace(plan=np.array([len(vectors), budget, spreads]))


def _true_best(vectors: Floats, queries: Floats, boosts: Floats) -> Longs:
    """Return the best _TRIAL_DEPTH rows of each query, by an exact scan."""
    rows = np.empty((len(queries), 0), np.int64)
    scores = np.empty((len(queries), 0), np.float32)
    for chunk in _chunks(len(vectors)):
        scores = np.hstack([scores, queries @ vectors[chunk].T + boosts[chunk]])
        best = scores.argpartition(-_TRIAL_DEPTH)[:, -_TRIAL_DEPTH:]
        rows = np.hstack([rows, np.tile(np.arange(chunk.start, chunk.stop), (len(queries), 1))])
        rows, scores = np.take_along_axis(rows, best, 1), np.take_along_axis(scores, best, 1)
    return rows


def _chunks(n_rows: int) -> list[slice]:
    return [slice(at, min(at + _CHUNK_ROWS, n_rows)) for at in range(0, n_rows, _CHUNK_ROWS)]
