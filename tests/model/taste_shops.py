"""Generated shops whose true tastes are known."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from styletwins.domain.events import EVENT, Kind
from styletwins.domain.scales import Scale
from styletwins.model.mmmf import Taste, TasteSettings
from styletwins.model.mmmf.fitting import fit_taste

STARS, HALF_STARS, THUMBS = Scale(1, 5), Scale(0.5, 5, 0.5), Scale(0, 1)
SCALES = [STARS, HALF_STARS, THUMBS]
QUICK = TasteSettings(touch_rank=24)
RANK = 4


def history(items, levels=0, kind=Kind.RATING, scale=0, count=1):
    events = np.zeros(len(items), EVENT)
    events["at"] = np.arange(len(items))
    events["item"], events["level"], events["count"] = items, levels, count
    events["kind"], events["scale"] = kind, scale
    return events


@dataclass(frozen=True)
class Shop:
    events: np.ndarray
    owners: np.ndarray
    users: np.ndarray  # true factors
    items: np.ndarray
    user_features: np.ndarray
    item_features: np.ndarray

    def only(self, keep):
        return replace(self, events=self.events[keep], owners=self.owners[keep])

    def undescribed(self):
        users, items = self.user_features[:, :0], self.item_features[:, :0]
        return replace(self, user_features=users, item_features=items)

    def split(self, share=0.15):
        held = np.random.default_rng(0).random(len(self.events)) < share
        return self.only(~held), self.only(held)

    def history(self, user):
        return self.events[self.owners == user]

    def fit(self, settings=QUICK, like=None):
        starts = np.searchsorted(self.owners, np.arange(len(self.users) + 1))
        features = self.item_features, self.user_features
        fit = fit_taste(self.events, starts, SCALES, *features, settings, like)
        return fit, Taste(fit.arrays, fit.meta)

    def error(self, taste, users):
        """RMSE of these star ratings, given a vector for each user."""
        _, means, _ = taste.predict(users[self.owners], self.events["item"], STARS)
        return np.sqrt(np.mean((means - 1 - self.events["level"]) ** 2))


@cache
def shop(n_users=900, n_items=300, counts=(20, 60), choosy=1.5, noise=0.6, taste=1.0, seed=0):
    """Users touch what suits them, as far as they are `choosy`, and each has a rating habit."""
    rng = np.random.default_rng(seed)
    users, items = rng.normal(size=(n_users, RANK)), rng.normal(size=(n_items, RANK))
    fits = users @ items.T / np.sqrt(RANK)
    draws = choosy * fits + 0.5 * rng.normal(size=n_items) + rng.gumbel(size=fits.shape)
    places = np.argsort(np.argsort(-draws, axis=1), axis=1)
    owners, rows = np.nonzero(places < rng.integers(*counts, size=(n_users, 1)))
    scores = taste * fits[owners, rows] + noise * rng.normal(size=len(rows))
    scores += 0.4 * rng.normal(size=n_items)[rows] + 0.4 * rng.normal(size=n_users)[owners]
    levels = np.searchsorted(np.quantile(scores, [0.06, 0.18, 0.45, 0.78]), scores)
    hints = [(0.4 * (v + 0.5 * rng.normal(size=v.shape))).astype("f4") for v in (users, items)]
    return Shop(history(rows, levels), owners, users, items, *hints)


@cache
def trained():
    """A shop's training part, its held-out part, and their fit, for tests that only read them."""
    past, held = shop().split()
    return past, held, *past.fit()
