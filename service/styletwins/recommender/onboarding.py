"""Choosing the questions of a sign-up quiz.

Users can answer only about items they know, and a second question on the same taste adds little.
So questions are picked one by one, each time the one whose answers, given the earlier ones,
explain most of the variance in what users like (greedy column subset selection).
"""

import numpy as np
from scipy import sparse

from styletwins.model.arrays import Longs, Rows
from styletwins.model.touches import LIKED, Touches

_POOL, _QUESTIONS, _MOST_USERS = 400, 100, 50_000


def choose_questions(touches: Touches, starts: Longs, n_items: int) -> Rows:
    counts = np.bincount(touches.items, minlength=n_items)
    pool = np.argsort(-counts, kind="stable")[: min(_POOL, np.count_nonzero(counts))]
    if not len(pool):
        return pool.astype(np.int32)
    pulls = sparse.csr_array((touches.pulls, touches.items, starts), (len(starts) - 1, n_items))
    answers = pulls[:, pool]
    answers = answers[np.diff(answers.indptr) > 0]
    answers = answers[:: 1 + answers.shape[0] // _MOST_USERS].toarray()
    likes = (answers > LIKED).astype(np.float32)
    # Lists show what a user likes most, not how much they like in all.
    scale = np.maximum(likes.sum(axis=1, keepdims=True), 1) ** -0.5
    likes *= scale
    likes -= likes.mean(axis=0)
    answers -= answers.mean(axis=0)
    among, onto = (answers.T @ answers).astype(np.float64), (answers.T @ likes).astype(np.float64)
    np.fill_diagonal(onto, 0)  # an answered item is not recommended
    among += np.eye(len(pool))
    chosen: list[int] = []
    for _ in range(min(_QUESTIONS, len(pool))):
        gains = np.square(onto).sum(axis=1) / np.maximum(among.diagonal(), 1e-9)
        gains[chosen] = -1
        best = int(gains.argmax())
        chosen.append(best)
        explained = among[:, best] / among[best, best]
        onto -= np.outer(explained, onto[best])
        among -= np.outer(explained, among[best])
    return pool[chosen].astype(np.int32)
