"""Finding a shop's tastes. `tastes.Tastes` reads the result."""

import math
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from styletwins.model.tastes import Factors, Likes, factorize
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.snapshot import Snapshot
from styletwins.recommender.tastes import Tastes
from styletwins.recommender.tastes_labels import learn_vocabulary
from styletwins.recommender.tastes_signals import liked_positions

DEFAULT_TASTES = 40
# No user weighs more than one of this many in an average taste, or a taste would mirror them.
USERS_IN_A_TASTE = 40
COLD_SWEEPS = 200
WARM_SWEEPS = 40
SETTLING_STEPS = 8
# Beyond this many likes, tastes are found on a sample of users; a few sweeps then take in all.
SAMPLED_LIKES = 3_000_000
FULL_SWEEPS = 4
# Items with fewer fans than this also wait for those sweeps, up to this share of all likes.
FEW_FANS = 10
RARE_SHARE = 0.3
DESCRIBED_ITEMS = 20_000
SMALLEST_SHARE = 0.01
USERS_AT_ONCE = 20_000


def fit_tastes(
    dataset: Dataset, previous: Snapshot | None = None, most: int = DEFAULT_TASTES
) -> Snapshot:
    """Return up to `most` tastes. Those of `previous` keep their numbers and meanings."""
    likes = _likes_of(dataset)
    if not len(likes.rows):
        return Snapshot({}, {"tastes": {"labels": [], "terms": []}})
    counts = np.bincount(likes.rows, minlength=dataset.n_items).astype(np.float32)
    before = Tastes(previous or Snapshot({}, {}))
    supported = min(math.isqrt(len(likes.rows)) // 4, likes.n_users // 5, (counts > 0).sum() // 5)
    count = min(most, max(1, int(supported), before.count))
    likes = likes._replace(heaviest=len(likes.rows) / count / USERS_IN_A_TASTE)

    known = before.shares_of(np.arange(dataset.n_items))[:, :count]
    shares = _fit_shares(likes, counts, known, count)
    shares = shares[:, _numbering(known, shares, counts)]
    shares[shares < np.minimum(SMALLEST_SHARE, shares.max(1, keepdims=True))] = 0
    shares /= shares.sum(1, keepdims=True)
    shares[counts == 0] = 0

    described = np.zeros(dataset.n_items, bool)
    described[np.argsort(-counts, kind="stable")[:DESCRIBED_ITEMS]] = True
    described &= counts > 0
    items = list(compress(dataset.items, described))
    vocabulary = learn_vocabulary(items, shares[described], counts[described])

    rows, tastes = np.nonzero(shares)
    arrays = {
        "tastes.starts": np.searchsorted(rows, np.arange(dataset.n_items + 1)).astype(np.int32),
        "tastes.numbers": tastes.astype(np.min_scalar_type(count)),
        "tastes.shares": shares[rows, tastes].astype(np.float16),
        "tastes.likes": counts,
        "tastes.sizes": counts @ shares + np.float32(1e-6),
    }
    if vocabulary.terms:
        arrays["tastes.lifts"] = vocabulary.lifts
    return Snapshot(arrays, {"tastes": {"labels": vocabulary.labels, "terms": vocabulary.terms}})


def _likes_of(dataset: Dataset) -> Likes:
    """The likes of the users who have any."""
    lengths, rows = [np.zeros(1, np.int64)], [np.zeros(0, np.int32)]
    for first, last in pairwise([*range(0, dataset.n_users, USERS_AT_ONCE), dataset.n_users]):
        starts = dataset.starts[first : last + 1]
        events = dataset.events[starts[0] : starts[-1]]
        owners = np.repeat(np.arange(last - first), np.diff(starts))
        liked = liked_positions(events, owners, dataset.scales)
        lengths.append(np.unique_counts(owners[liked]).counts)
        rows.append(events["item"][liked])
    return Likes(np.cumsum(np.concatenate(lengths)), np.concatenate(rows))


def _fit_shares(likes: Likes, counts: Factors, known: Factors, count: int) -> Factors:
    """Return how each item's likes divide among `count` tastes, starting from `known` shares."""
    rng = np.random.default_rng(0)
    kept = known.shape[1]
    items = (rng.random((len(counts), count), np.float32) + 0.5) / count
    items[:, :kept] = known + 0.02 * items[:, :kept]
    items *= counts[:, None] + 0.1
    items /= items.sum(0)

    sample = _telling_likes(likes, len(counts))
    users = rng.random((sample.n_users, count), np.float32) + 0.5
    is_familiar = kept == count and counts @ known.sum(1) > 0.9 * counts.sum()
    sweeps = WARM_SWEEPS if is_familiar else COLD_SWEEPS
    factorize(sample, users, items, sweeps, SETTLING_STEPS if kept else 0)
    if len(sample.rows) < len(likes.rows):
        users = np.ones((likes.n_users, count), np.float32)
        items += 0.1 * items.mean(0) * np.float32(len(counts) / len(sample.rows))
        factorize(likes, users, items, FULL_SWEEPS, SETTLING_STEPS)

    items *= users.sum(0)
    items /= items.sum(1, keepdims=True)
    return items


def _telling_likes(likes: Likes, n_items: int) -> Likes:
    """A sample of bounded size, without the rare items that tie a taste to their one fan."""
    sample = likes.every(math.ceil(len(likes.rows) / SAMPLED_LIKES))
    fans = np.bincount(sample.rows, minlength=n_items)
    return sample.among(fans >= min(FEW_FANS, np.quantile(fans[sample.rows], RARE_SHARE)))


def _numbering(known: Factors, shares: Factors, counts: Factors) -> NDArray[np.intp]:
    """Order the tastes: each earlier one's heir in its place, then new ones, best known first."""
    _, heirs = linear_sum_assignment((known.T * counts) @ shares, maximize=True)
    by_fame = np.argsort(-(counts**2 @ shares**2), kind="stable")
    return np.append(heirs, by_fame[~np.isin(by_fame, heirs)])
