"""Ways to cut a dataset into what a model may learn from and what it is judged on."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events
from styletwins.domain.times import UNKNOWN_TIME
from styletwins.evaluation.signals import is_rating, pair_keys, verdicts
from styletwins.recommender.dataset import Dataset

# Marlin trains on 5,000 of MovieLens 1M's 6,040 users.
NEW_USER_SHARE = 1040 / 6040
REPLAYED_SHARE = 0.1


@dataclass(frozen=True)
class Past:
    """All that a model may learn from.

    `dataset` keeps a row for every user and item. Items from row `known_items` on have neither
    a description nor an event, so a running service would not have heard of them.
    """

    dataset: Dataset
    known_items: int


@dataclass(frozen=True)
class Split:
    past: Past
    events: Events  # held out
    owners: NDArray[np.int32]
    verdicts: NDArray[np.int8]


def subset(dataset: Dataset, keep: NDArray[np.bool_]) -> Dataset:
    """The dataset with only the marked events."""
    kept_before = np.concatenate([[0], np.cumsum(keep)])
    return replace(dataset, events=dataset.events[keep], starts=kept_before[dataset.starts])


def time_order(events: Events, rng: np.random.Generator) -> NDArray[np.intp]:
    """Positions from oldest to newest, with ties shuffled."""
    return np.lexsort((rng.random(len(events)), events["at"]))


def random_split(dataset: Dataset, share: float, seed: int) -> Split:
    """Hold out a share of the user-item pairs, each with all its events."""
    pairs, pair_of_event = np.unique(pair_keys(dataset), return_inverse=True)
    held = np.random.default_rng(seed).permutation(len(pairs)) < round(share * len(pairs))
    return _split(dataset, np.flatnonzero(held[pair_of_event]))


def timeless_split(dataset: Dataset, share: float, seed: int) -> Split:
    """A random split with the times removed.

    Given times, a model learns to list what comes next, which a random split does not ask.
    """
    events = dataset.events.copy()
    events["at"] = UNKNOWN_TIME
    descriptions = (dataset.scales, dataset.items, dataset.attributes)
    return random_split(Dataset.of(events, dataset.owners(), *descriptions), share, seed)


def time_split(dataset: Dataset, seed: int) -> Split:
    """Hold out the newest events, in the order in which they are replayed."""
    order = time_order(dataset.events, np.random.default_rng(seed))
    return _split(dataset, order[round((1 - REPLAYED_SHARE) * len(order)) :])


def user_split(dataset: Dataset, seed: int) -> Split:
    """Hold out all events of some users, and one rated item of each other user who rated two."""
    rng = np.random.default_rng(seed)
    owners, pairs = dataset.owners(), pair_keys(dataset)
    is_new = rng.permutation(dataset.n_users) < round(NEW_USER_SHARE * dataset.n_users)
    shuffled = rng.permutation(np.flatnonzero(is_rating(dataset.events)))
    _, firsts, counts = np.unique(owners[shuffled], return_index=True, return_counts=True)
    held_pairs = pairs[shuffled[firsts[counts > 1]]]
    return _split(dataset, np.flatnonzero(is_new[owners] | np.isin(pairs, held_pairs)))


def runs(owners: NDArray[np.int32]) -> list[tuple[int, slice]]:
    """Each user in the sorted `owners`, with the span of their entries."""
    users, starts = np.unique(owners, return_index=True)
    bounds = [*starts.tolist(), len(owners)]
    return [(user, slice(bounds[i], bounds[i + 1])) for i, user in enumerate(users.tolist())]


def _split(dataset: Dataset, held: NDArray[np.intp]) -> Split:
    """Hold out the events at `held`. Unknown items move to the last rows, in order of arrival."""
    keep = np.ones(len(dataset.events), bool)
    keep[held] = False
    past, events = subset(dataset, keep), dataset.events[held]

    items = list(dataset.items)
    known = np.array([len(item) > 1 for item in items], bool)
    known[past.events["item"]] = True
    arrival = np.full(len(items), len(events))
    np.minimum.at(arrival, events["item"], np.arange(len(events)))
    order = np.argsort(np.where(known, -1, arrival), kind="stable")
    new_rows = np.argsort(order)
    past.events["item"] = new_rows[past.events["item"]]
    events["item"] = new_rows[events["item"]]

    past = replace(past, items=[items[row] for row in order.tolist()])
    owners = dataset.owners()[held]
    return Split(Past(past, int(known.sum())), events, owners, verdicts(dataset)[held])
