"""The newest events of a training, held back to fit the blend and to judge the lists."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events
from styletwins.model.arrays import Longs, Mask, Rows
from styletwins.model.touches import LIKED, Touches, deciding_events, touches_of
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.recommender import Recommender

_LEAST = 100


class Moment(NamedTuple):
    """A user just before they liked a held-out item."""

    user: int
    history: Events
    item: int
    liked_later: Rows  # that item, and the held-out ones that they liked after it


@dataclass(frozen=True)
class Holdout:
    """Each user's touches, of which those from `cuts[user]` on are held out.

    Equal times are in random order, so events without times give a random holdout.
    """

    dataset: Dataset
    places: NDArray[np.intp]  # of each touch's event in the dataset
    touches: Touches
    starts: Longs
    cuts: Longs
    held: NDArray[np.intp]  # the held-out touches, oldest first

    @classmethod
    def of(cls, dataset: Dataset, rng: np.random.Generator) -> "Holdout":
        events = dataset.events
        places = deciding_events(events, dataset.owners())
        places = places[events["item"][places] < dataset.n_items]
        starts = np.searchsorted(places, dataset.starts)
        at = events["at"][places]
        size = min(len(at) // 10, 20_000 + len(at) // 100, 200_000)
        newest = np.empty(0, np.intp)
        if size >= _LEAST:
            edge = np.partition(at, -size)[-size]
            after = np.flatnonzero(at > edge)
            tied = rng.choice(np.flatnonzero(at == edge), size - len(after), replace=False)
            newest = rng.permutation(np.concatenate([tied, after]))
            newest = newest[np.argsort(at[newest], kind="stable")]
        del at
        owners = np.searchsorted(starts, newest, side="right") - 1
        cuts = starts[1:] - np.bincount(owners, minlength=dataset.n_users)
        # Move each user's held-out touches to the end of their history, in the order drawn.
        by_user = np.argsort(owners, kind="stable")
        is_tail = _tails(starts, cuts)
        held = np.empty_like(newest)
        held[by_user] = np.flatnonzero(is_tail)
        arranged = np.empty_like(places)
        arranged[held], arranged[~is_tail] = places[newest], np.delete(places, newest)
        touches = touches_of(events[arranged], dataset.scales)
        return cls(dataset, arranged, touches, starts, cuts, held)

    def past(self) -> tuple[Events, Longs, Touches]:
        """The events that are not held out, where each user's start, and their touches."""
        known = ~_tails(self.starts, self.cuts)
        starts = np.append(0, np.cumsum(self.cuts - self.starts[:-1]))
        return self.dataset.events[self.places[known]], starts, self.touches.take(known)

    def moments(
        self,
        recommender: Recommender,
        described: Mask,
        most: int,
        rng: np.random.Generator,
        once_a_user: bool = False,
    ) -> Iterator[Moment]:
        """Feed the held-out events to the recommender, pausing before some of the liked ones."""
        events, (items, _, pulls) = self.dataset.events[self.places[self.held]], self.touches
        owners = np.searchsorted(self.starts, self.held, side="right") - 1
        liked = np.flatnonzero(pulls[self.held] >= LIKED)
        if once_a_user:
            liked = liked[np.unique(owners[liked], return_index=True)[1]]
        # Events at the time of the cut did not come after it, so they are no news to the counts.
        recorded = int(np.searchsorted(events["at"], events["at"][0], side="right"))
        for step in np.sort(rng.permutation(liked)[:most]).tolist():
            recommender.record(events[recorded:step], self.dataset.scales)
            recorded, user, place = max(step, recorded), int(owners[step]), self.held[step]
            item = int(items[place])
            # A service cannot list an item that nothing has told it of.
            if described[item] or recommender.tables.counts.all_time[item]:
                later = slice(place, self.starts[user + 1])
                history = self.dataset.events[self.places[self.starts[user] : place]]
                yield Moment(user, history, item, items[later][pulls[later] >= LIKED])


def _tails(starts: Longs, cuts: Longs) -> Mask:
    lengths = np.column_stack([cuts - starts[:-1], starts[1:] - cuts]).ravel()
    return np.repeat(np.tile([False, True], len(cuts)), lengths)
