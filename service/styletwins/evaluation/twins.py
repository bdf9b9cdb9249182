"""The trial of twins: do they rate as the user did on ratings that the model never saw?"""

import numpy as np
from scipy import sparse

from styletwins.evaluation.matrices import Ratings
from styletwins.evaluation.metrics import LIST_LENGTH, Tally, correlation_terms
from styletwins.evaluation.model import Model
from styletwins.evaluation.signals import is_rating, stars_of
from styletwins.evaluation.splits import Split
from styletwins.recommender.selection import select

MAX_USERS = 2_000
# With fewer, a rating's distance from the user's mean says little.
MIN_RATINGS = 5


def judge_twins(model: Model, split: Split, seed: int, tally: Tally) -> None:
    """Correlate held-out ratings with the top twins' own, each less its giver's mean."""
    past = Ratings.of(split.past.dataset)
    rated = is_rating(split.events)
    owners, events = split.owners[rated], split.events[rated]
    means = past.user_means()
    deviations = stars_of(events, split.past.dataset.scales) - means[owners]
    held = sparse.csr_array((deviations, (owners, events["item"])), past.shape)
    theirs = past.centred()
    counts = np.diff(theirs.indptr)
    askers = np.flatnonzero((counts >= MIN_RATINGS) & (np.diff(held.indptr) > 0))

    users, own, twins_own = [], [], []
    for user in np.random.default_rng(seed).permutation(askers)[:MAX_USERS].tolist():
        similarities = model.similarities(user)
        twins, _ = select(similarities, similarities > 0, np.array([user], np.int32), LIST_LENGTH)
        span = slice(held.indptr[user], held.indptr[user + 1])
        shared = theirs[twins][:, held.indices[span]]
        users.append(np.full(shared.nnz, user))
        own.append(held.data[span][shared.indices])
        twins_own.append(shared.data)
    if users:
        terms = correlation_terms(np.concatenate(own), np.concatenate(twins_own))
        tally.add("twins", np.concatenate(users), terms)
