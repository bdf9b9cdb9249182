"""The demo shop's shoppers: who they are, and what they do on their visits."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from styletwins.demo.products import HISTORY_DAYS, Products
from styletwins.demo.styles import COLOURS, STYLES
from styletwins.domain.events import Event, Kind
from styletwins.domain.records import User
from styletwins.domain.scales import DEFAULT_SCALE

DAY_MS = 86_400_000
_MINUTE_MS = 60_000

# How much a shopper must like a garment to give it 2, 3, 4 and 5 stars.
_RATING_HABITS = [
    (-1.2, -0.3, 0.6, 1.6),  # even-handed
    (-2.2, -1.4, -0.5, 0.5),  # generous
    (-0.4, 0.6, 1.5, 2.5),  # hard to please
    (-0.1, 0.1, 0.3, 0.6),  # loves it or hates it
    (-2.4, -1.0, 1.0, 2.8),  # keeps to the middle
]
_COUNTRIES = ["US", "US", "US", "GB", "GB", "DE", "FR", "CA", "AU", "NL"]
_SOURCES = ["search", "social", "newsletter", "friend", "advert"]
_HANDLE_WORDS = (
    ["amber", "brisk", "cosy", "dapper", "hazy", "jolly", "mellow", "nimble", "quiet", "sunny"],
    ["badger", "comet", "fern", "finch", "heron", "maple", "moth", "otter", "pebble", "willow"],
)


class Shopper(NamedTuple):
    user: User
    style_shares: NDArray[np.float64]
    wears_womenswear: bool


def generate_shopper(rng: Generator, number: int) -> Shopper:
    styles = rng.choice(len(STYLES), rng.choice([1, 2, 3], p=[0.25, 0.5, 0.25]), replace=False)
    shares = np.zeros(len(STYLES))
    shares[styles] = rng.dirichlet(np.full(len(styles), 2.0))
    age = shares @ [style.typical_age for style in STYLES] + rng.normal(0, 6)
    gender = "female" if rng.random() < 0.65 else "male"
    user: User = {
        "id": f"shopper-{number}",
        "attributes": {
            "gender": gender,
            "age": max(18, round(float(age))),
            "country": str(rng.choice(_COUNTRIES)),
            "source": str(rng.choice(_SOURCES)),
        },
    }
    if rng.random() < 0.7:
        user["handle"] = "_".join([*(rng.choice(words) for words in _HANDLE_WORDS), str(number)])
    return Shopper(user, shares, gender == "female")


def generate_events(
    rng: Generator, shopper: Shopper, products: Products, first_ms: int
) -> Iterator[Event]:
    """A few visits, on each of which the shopper browses mostly one of their styles."""
    traits, shares = products.traits, shopper.style_shares
    suits = np.sqrt(0.7 * shares[traits.style] + 0.3 * shares[traits.second_style])
    colour = rng.normal(size=len(COLOURS))[traits.colour]
    too_dear = np.maximum(traits.price_level - rng.normal(0.3, 0.3), 0)
    unworn = traits.womenswear & (not shopper.wears_womenswear)
    liking = 3.0 * suits - 0.9 + 0.45 * traits.quality + 0.35 * colour - too_dear - unworn
    pull = 2.0 * suits + 0.6 * traits.appeal + 0.3 * colour - too_dear - 3.0 * unworn
    habit = _RATING_HABITS[rng.integers(len(_RATING_HABITS))]
    rating_rate = rng.uniform(0.35, 0.9)
    unseen = np.ones(len(liking), bool)
    for day in np.sort(rng.uniform(0, HISTORY_DAYS - 1, rng.geometric(0.25))):
        focus = rng.choice(len(STYLES), p=shares)
        is_new = (traits.launch_day > 0) & (day - traits.launch_day < 21)
        draw = pull + 2.0 * (traits.style == focus) + 0.8 * is_new + rng.gumbel(size=len(pull))
        on_show = np.flatnonzero(unseen & (traits.launch_day <= day))
        browsed = on_show[np.argsort(-draw[on_show])[: 2 + rng.poisson(4)]]
        unseen[browsed] = False
        at = first_ms + round(day * DAY_MS)
        for row in rng.permutation(browsed):
            felt = liking[row] + rng.normal(0, 0.5)
            for kind in _reactions(rng, felt, rating_rate):
                at += int(rng.integers(_MINUTE_MS // 6, 3 * _MINUTE_MS))
                event = Event(shopper.user["id"], products.items[row]["id"], kind, at)
                if kind is Kind.RATING:
                    level = sum(felt > threshold for threshold in habit)
                    event = event._replace(scale=DEFAULT_SCALE, level=int(level))
                elif kind is Kind.VIEW:
                    event = event._replace(times=1 + int(rng.poisson(max(felt, 0) / 2)))
                yield event


def _reactions(rng: Generator, felt: float, rating_rate: float) -> list[Kind]:
    kinds, chance = [], rng.random()
    if felt > 1 and chance < 0.2:
        kinds += [Kind.CART, Kind.PURCHASE] + [Kind.RETURN] * (chance < 0.02)
    elif felt > 0.5 and chance < 0.35:
        kinds.append(Kind.CART if chance < 0.23 else Kind.BOOKMARK)
    elif felt < -0.5 and chance < 0.3:
        return [Kind.DISMISS]
    return [*kinds, Kind.RATING] if rng.random() < rating_rate else [Kind.VIEW, *kinds]
