"""Small datasets, written out or generated."""

import numpy as np

from styletwins.domain.events import Event, EventTable, Kind
from styletwins.domain.scales import DEFAULT_SCALE
from styletwins.evaluation.datasets import dataset_of
from styletwins.evaluation.model import Shopper
from styletwins.recommender.dataset import Dataset


def rating(user, item, stars, at=0, scale=DEFAULT_SCALE):
    return Event(str(user), str(item), Kind.RATING, at, scale, scale.level_of(stars))


def in_given_order(events, items=None):
    """A dataset whose users and items have rows in order of first mention."""
    table = EventTable.of(events)
    items = items or [{"id": name} for name in table.item_ids]
    return Dataset.of(table.events, table.owners, table.scales, items, [{}] * len(table.user_ids))


def from_grid(grid):
    """Users × items of stars, with 0 for no rating."""
    grid = np.array(grid)
    users, items = np.nonzero(grid)
    table = EventTable.of([rating(0, 0, stars) for stars in grid[users, items]])
    table.events["item"] = items
    described = [{"id": str(row)} for row in range(grid.shape[1])]
    return Dataset.of(table.events, users, table.scales, described, [{}] * len(grid))


def newcomer(dataset, row):
    """The same history, from someone the model was not fitted on."""
    return Shopper.trained(dataset, row)._replace(row=None)


def two_camps(users=120, items=60, each=24, seed=0):
    """Ratings of shoppers who mostly pick, and like, the items of their own camp."""
    rng = np.random.default_rng(seed)
    events = []
    for user in range(users):
        own = np.arange(items) % 2 == user % 2
        chances = np.where(own, 3.0, 1.0)
        for item in rng.choice(items, each, replace=False, p=chances / chances.sum()):
            stars = np.clip(round(rng.normal(4.3 if own[item] else 1.9, 0.6)), 1, 5)
            events.append(rating(user, item, stars, at=int(rng.integers(1, 10**6)) * 1000))
    return events


def shuffled(events, items=()):
    return dataset_of(EventTable.of(events), items)


def write_csv(ratings, folder):
    rows = [f"{e.user},{e.item},{e.level + 1},{10**9 + e.at // 1000}" for e in ratings]
    path = folder / "ratings.csv"
    path.write_text("\n".join(["user,item,rating,at", *rows]))
    return path
