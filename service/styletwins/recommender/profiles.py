"""A profile: all that lists need to know of a user, as one short array that the store keeps.

Its 32-bit words hold the number of touches, the rows that have a bonus as integers, the interest
query and the bonuses in half precision, then the taste vector. Every word is finite as a float.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Rows
from styletwins.recommender.neighbours import KEPT, Bonuses

Profile: TypeAlias = Floats


class ProfileLayout:
    """The readers take one profile, or a table of them."""

    def __init__(self, interest_width: int) -> None:
        self._width = interest_width
        self.taste_from = 1 + KEPT + (KEPT + interest_width + 1) // 2

    def join(self, n_touches: int, interest: Floats, bonuses: Bonuses, taste: Floats) -> Profile:
        profile = np.zeros(self.taste_from + len(taste), np.float32)
        profile[0], profile[self.taste_from :] = n_touches, taste
        self.near(profile)[:] = bonuses.rows
        halves = self._halves(profile)
        halves[: self._width], halves[self._width :] = interest, bonuses.sizes
        return profile

    def near(self, profiles: Floats) -> Rows:
        return profiles[..., 1 : 1 + KEPT].view(np.int32)

    def interest_and_bonuses(self, profiles: Floats) -> tuple[Floats, Floats]:
        both = self._halves(profiles).astype(np.float32)
        return both[..., : self._width], both[..., self._width :]

    def taste(self, profiles: Floats) -> Floats:
        return profiles[..., self.taste_from :]

    def _halves(self, profiles: Floats) -> NDArray[np.float16]:
        halves = profiles[..., 1 + KEPT : self.taste_from].view(np.float16)
        return halves[..., : self._width + KEPT]
