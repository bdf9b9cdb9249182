"""Time the factorization behind tastes, in CPU seconds on one thread.

python benchmarks/tastes_speed.py race RATINGS.csv    against scikit-learn's NMF
python benchmarks/tastes_speed.py large               on a generated matrix
"""

import time
import warnings
from pathlib import Path

import click
import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from styletwins.model.tastes import Factors, Likes, divergence, factorize

TASTES = 40
MOST_SWEEPS = 2000


def likes_of(users: np.ndarray, items: np.ndarray) -> tuple[Likes, csr_array]:
    rows, columns = (np.unique_inverse(ids).inverse_indices for ids in (users, items))
    matrix = csr_array((np.ones(len(rows), np.float32), (rows, columns)))
    matrix.data[:] = 1
    return Likes(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)), matrix


def random_start(matrix: csr_array, seed: int) -> tuple[Factors, Factors]:
    rng = np.random.default_rng(seed)
    size = np.float32(np.sqrt(matrix.mean() / TASTES))
    users, items = ((rng.random((n, TASTES), np.float32) + 0.5) * size for n in matrix.shape)
    return users, items


def seconds_for(likes: Likes, users: Factors, items: Factors, sweeps: int) -> float:
    began = time.process_time()
    factorize(likes, users, items, sweeps)
    return time.process_time() - began


@click.group()
def main() -> None:
    threadpool_limits(1)
    likes, matrix = likes_of(np.arange(2), np.arange(2))
    factorize(likes, *random_start(matrix, 0), 1)  # compiles


@main.command()
@click.argument("ratings", type=click.Path(exists=True, path_type=Path))
@click.option("--liked", default=4.0, help="The lowest liked rating.")
@click.option("--seeds", default=3)
def race(ratings: Path, liked: float, seeds: int) -> None:
    """From the same start, time reaching the divergence at which scikit-learn stops.

    The first three columns of RATINGS are user, item and rating.
    """
    table = pl.read_csv(ratings).filter(pl.nth(2) >= liked)
    likes, matrix = likes_of(table[:, 0].to_numpy(), table[:, 1].to_numpy())
    click.echo(f"{matrix.shape[0]:,} x {matrix.shape[1]:,}, {matrix.nnz:,} likes")
    warnings.simplefilter("ignore", ConvergenceWarning)
    for seed in range(seeds):
        users, items = random_start(matrix, seed)
        peer = NMF(TASTES, init="custom", solver="mu", beta_loss="kullback-leibler")
        began = time.process_time()
        peer_users = peer.fit_transform(matrix, W=users.copy(), H=items.T.copy())
        peer_seconds = time.process_time() - began
        goal = divergence(likes, peer_users, peer.components_.T.copy())

        seconds, sweeps = 0.0, 0
        while (reached := divergence(likes, users, items)) > goal and sweeps < MOST_SWEEPS:
            seconds += seconds_for(likes, users, items, 5)
            sweeps += 5
        verdict = f"{peer_seconds / seconds:.1f}x sooner" if reached <= goal else "not reached"
        click.echo(
            f"seed {seed}: scikit-learn {goal:,.0f} in {peer_seconds:.2f} s ({peer.n_iter_} "
            f"iterations); StyleTwins {reached:,.0f} in {seconds:.2f} s ({sweeps}): {verdict}"
        )


@main.command()
@click.option("--shape", nargs=2, default=(115_308, 9_546), help="Users and items.")
@click.option("--entries", default=9_600_000)
@click.option("--sweeps", default=2000)
def large(shape: tuple[int, int], entries: int, sweeps: int) -> None:
    """Time a matrix with planted tastes and long tails, by default the size of Cohen's."""
    rng = np.random.default_rng(0)
    n_users, n_items = shape
    activity = rng.lognormal(0, 1, n_users)
    favourites = rng.integers(TASTES, size=(n_users, 3))
    rankings = np.array([rng.permutation(n_items) for _ in range(TASTES)])
    pairs = np.empty(0, np.int64)
    while missing := entries - len(pairs):
        users = rng.choice(n_users, missing, p=activity / activity.sum())
        ranks = (n_items * rng.random(missing) ** 5).astype(int)
        items = rankings[favourites[users, rng.integers(3, size=missing)], ranks]
        pairs = np.sort(np.append(pairs, users * n_items + items), kind="stable")
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    likes, matrix = likes_of(*np.divmod(pairs, n_items))
    click.echo(f"{matrix.shape[0]:,} x {matrix.shape[1]:,}, {matrix.nnz:,} likes")

    factors = random_start(matrix, 0)
    seconds, done = 0.0, 0
    for stop in sorted({min(mark, sweeps) for mark in (20, 200, sweeps)}):
        seconds += seconds_for(likes, *factors, stop - done)
        done = stop
        click.echo(f"{done} sweeps: {seconds:.1f} s, divergence {divergence(likes, *factors):,.0f}")


if __name__ == "__main__":
    main()
