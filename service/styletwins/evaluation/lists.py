"""Trials of top-ten lists."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from styletwins.domain.history import seen_rows
from styletwins.evaluation.metrics import LIST_LENGTH, Tally, ndcg
from styletwins.evaluation.model import Model, Shopper
from styletwins.evaluation.replay import walk
from styletwins.evaluation.splits import Split
from styletwins.model.arrays import Rows

# Enough users for a narrow interval; more would cost users × items.
MAX_HOLDOUT_LISTS = 50_000


def judge_holdout(model: Model, split: Split, seed: int, tally: Tally) -> None:
    liked = _items_by_user(split, 1)
    eligible = np.ones(split.past.known_items, bool)

    def list_for(user: int) -> Rows:
        shopper = Shopper.trained(split.past.dataset, user)
        return model.top(shopper, eligible, seen_rows(shopper.history), LIST_LENGTH)

    users = np.random.default_rng(seed).permutation(list(liked))[:MAX_HOLDOUT_LISTS].tolist()
    _judge(((user, list_for(user), liked[user]) for user in users), split, tally)


def judge_replay(model: Model, split: Split, seed: int, tally: Tally) -> None:
    answers = (
        (step.user, step.listed, set(step.event["item"].tolist()))
        for step in walk(model, split)
        if step.listed is not None
    )
    _judge(answers, split, tally)


def _judge(answers: Iterable[tuple[int, Rows, set[int]]], split: Split, tally: Tally) -> None:
    """Tally lists, each given with its user and the items that it should hold."""
    disliked = _items_by_user(split, -1)
    users, gains, dislikes = [], [], []
    shown: set[int] = set()
    for user, rows, liked in answers:
        listed = rows.tolist()
        users.append(user)
        gains.append(ndcg(listed, liked))
        dislikes.append(len(disliked[user].intersection(listed)) / max(len(listed), 1))
        shown.update(listed)
    if users:
        tally.add("ndcg", users, gains)
        tally.add_overall("coverage", len(shown) / split.past.dataset.n_items)
    if (split.verdicts < 0).any():
        tally.add("disliked", users, dislikes)


def _items_by_user(split: Split, verdict: int) -> defaultdict[int, set[int]]:
    chosen = split.verdicts == verdict
    items = defaultdict(set)
    owners, rows = split.owners[chosen].tolist(), split.events["item"][chosen].tolist()
    for user, row in zip(owners, rows, strict=True):
        items[user].add(row)
    return items
