"""Generated shops with planted styles, for the tests of ranking."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from styletwins.domain.events import EVENT, Kind
from styletwins.domain.history import settle
from styletwins.domain.scales import Scale
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.recommender import Recommender
from styletwins.recommender.training import train

SCALES = [Scale(1, 5)]
NOTHING = np.empty(0, np.int32)
LATER = 10**12


@dataclass(frozen=True)
class Shop:
    """Item i is of style i % styles, and user u prefers style u % styles.

    Users mostly touch their own style and like it. Low rows are the popular ones.
    """

    users: int = 800
    items: int = 240
    styles: int = 6
    per_user: int = 14
    loyalty: float = 0.75
    rated: bool = True
    described: bool = True
    dated: bool = True
    fickle: bool = False  # each user moves on to another style halfway through
    seed: int = 0

    def item(self, row):
        style = row % self.styles
        words = {"categories": [f"shape{row // self.styles % 3}"], "tags": [f"style{style}"]}
        return {"id": str(row), **(words if self.described else {})}

    def dataset(self):
        rng = np.random.default_rng(self.seed)
        rows, phases = np.arange(self.items), 1 + self.fickle
        records, owners = [], []
        for user, phase in np.ndindex(self.users, phases):
            own = rows % self.styles == (rng.integers(self.styles) if phase else user % self.styles)
            chances = np.where(own, self.loyalty, (1 - self.loyalty) / (self.styles - 1))
            chances = chances / np.sqrt(rows + 10)
            size = rng.integers(self.per_user // 2, self.per_user * 3 // 2 + 1)
            for row in rng.choice(rows, size, replace=False, p=chances / chances.sum()):
                at = (phase * LATER + rng.integers(1, LATER)) // phases if self.dated else 0
                if self.rated:
                    level = np.clip(round(rng.normal(3.4 if own[row] else 1.3, 0.8)), 0, 4)
                    records.append((at, row, 1, Kind.RATING, 0, level))
                else:
                    records.append((at, row, 1, Kind.VIEW, 0, 0))
                    if rng.random() < (0.5 if own[row] else 0.1):
                        records.append((at, row, 1, Kind.PURCHASE, 0, 0))
                owners += [user] * (len(records) - len(owners))
        attributes = [
            {"source": f"blog{user % self.styles}"} if self.described else {}
            for user in range(self.users)
        ]
        return Dataset.of(
            np.array(records, EVENT),
            np.array(owners, np.int32),
            SCALES if self.rated else [],
            [self.item(row) for row in range(self.items)],
            attributes,
        )

    def of_style(self, style, n):
        return style + self.styles * np.arange(n)

    def share(self, rows, style):
        return np.mean(rows % self.styles == style)


@cache
def snapshot_of(shop):
    return train(shop.dataset())


def recommender_of(shop):
    return Recommender(snapshot_of(shop))


def events_on(rows, kind=Kind.RATING, level=4, at=LATER):
    level = level if kind == Kind.RATING else 0
    events = np.zeros(len(rows), EVENT)
    events["item"], events["kind"], events["level"], events["at"] = rows, kind, level, at
    events["count"] = 1
    return events


def history_of(*parts):
    return settle(np.concatenate(parts, dtype=EVENT))


def everything(recommender):
    return np.ones(recommender.n_items, bool)


def top_for(recommender, history, attributes=None, k=10):
    profile = recommender.profile(history, SCALES, attributes or {})
    return recommender.top(profile, everything(recommender), history["item"], k)[0]
