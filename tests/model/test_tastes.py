import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import kl_div

from styletwins.model.tastes import Likes, divergence, factorize


def problem(seed, density, width, heaviest=np.inf):
    rng = np.random.default_rng(seed)
    dense = rng.random((70, 45)) < density * rng.random(45) * rng.random((70, 1))
    matrix = csr_array(dense)
    likes = Likes(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), heaviest)
    users, items = (rng.random((n, width), np.float32) + 0.01 for n in dense.shape)
    return dense, likes, users, items


@pytest.mark.parametrize("heaviest", [np.inf, 6])
def test_divergence_is_the_generalised_kl_divergence(heaviest):
    dense, likes, users, items = problem(0, 0.8, 5, heaviest)
    target = dense / np.maximum(1, dense.sum(1, keepdims=True) / heaviest)
    assert divergence(likes, users, items) == pytest.approx(kl_div(target, users @ items.T).sum())


@pytest.mark.parametrize("heaviest", [np.inf, 6])
@pytest.mark.parametrize("width", [1, 3, 40])
@pytest.mark.parametrize("density", [0.05, 0.5, 4])
def test_divergence_never_rises(density, width, heaviest):
    _, likes, users, items = problem(1, density, width, heaviest)
    trace = [divergence(likes, users, items)]
    for sweep in range(150):
        factorize(likes, users, items, 1, settle=sweep % 3)
        trace.append(divergence(likes, users, items))
    assert np.diff(trace).max() <= 1e-6 * len(likes.rows)  # float32 rounding
    assert trace[-1] < trace[0]
    assert users.min() > 0 and items.min() > 0


def test_sweeps_get_further_than_as_many_plain_updates():
    dense, likes, users, items = problem(2, 1, 6)
    w, h = users.astype(float), items.astype(float)
    for _ in range(25):
        w *= (dense / (w @ h.T + 1e-30)) @ h / h.sum(0)
        h *= (dense / (w @ h.T + 1e-30)).T @ w / w.sum(0)
    factorize(likes, users, items, 25)
    assert divergence(likes, users, items) < kl_div(dense, w @ h.T).sum()


def test_a_sample_keeps_whole_users():
    sample = Likes(np.array([0, 2, 3, 6]), np.arange(6, dtype=np.int32)).every(2)
    assert (sample.starts.tolist(), sample.rows.tolist()) == ([0, 2, 5], [0, 1, 3, 4, 5])
