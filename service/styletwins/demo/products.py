"""The demo shop's catalogue, with the hidden traits that its shoppers respond to."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from styletwins.demo.drawings import draw
from styletwins.demo.garments import GARMENTS, Garment
from styletwins.demo.styles import COLOURS, STYLES, Style, entries
from styletwins.domain.records import Attributes, Item, Scalar

HISTORY_DAYS = 180

_LETTER_SIZES = ["XS", "S", "M", "L", "XL", "XXL"]
_SHOE_SIZES = [str(size) for size in range(36, 46)]
_STIFF_FABRICS = {"shoes": ["leather", "suede", "canvas"], "bags": ["leather", "canvas", "nylon"]}
_FITS = ["true to size", "relaxed", "close", "roomy"]


class Traits(NamedTuple):
    style: int
    second_style: int
    colour: int
    womenswear: bool
    price_level: float  # the logarithm of the price over the usual one for its kind
    quality: float
    appeal: float
    launch_day: float


@dataclass(frozen=True)
class Products:
    items: list[Item]
    traits: "np.recarray[tuple[int], np.dtype[np.record]]"  # by item row, the fields of Traits


def generate_products(rng: Generator, n_items: int) -> Products:
    titles: set[str] = set()
    colourways = (each for design in count() for each in _colourways(rng, design, titles))
    items, traits = zip(*islice(colourways, n_items), strict=True)
    for number, item in enumerate(items, 1):
        item["id"] = f"sku-{number:04}"
    table = np.array(list(traits), list(Traits.__annotations__.items()))
    return Products(list(items), table.view(np.recarray))


def _colourways(rng: Generator, design: int, titles: set[str]) -> Iterator[tuple[Item, Traits]]:
    """One design, in one to three colours. Its title joins `titles`, and is new if any is left."""
    style_row = design % len(STYLES)
    style = STYLES[style_row]
    name, shape = _pick(rng, entries(style.garments)).split(":")
    garment = GARMENTS[shape]
    second_row = _second_style(rng, style_row, shape)
    styles = list(dict.fromkeys([style.name, STYLES[second_row].name]))
    brand, adjective = _pick(rng, entries(style.brands)), _pick(rng, entries(style.adjectives))
    pattern = "plain" if garment.category == "shoes" else _pick(rng, entries(style.patterns))
    fabrics = _fabrics(rng, style, garment)
    fabric = next(iter(fabrics))
    price = round(garment.price * style.price_level * rng.lognormal(0, 0.25))
    hidden = (np.log(price / garment.price), rng.normal(), rng.normal(), _launch_day(rng))
    n_colours = rng.choice([1, 2, 3], p=[0.8, 0.13, 0.07])
    patterns = [] if pattern == "plain" else [pattern]
    adjectives = [adjective, *entries(style.adjectives)]
    choices = [" ".join([word, *patterns, fabric, name]).title() for word in adjectives]
    titles.add(title := min(choices, key=titles.__contains__))
    for colour in map(str, rng.permutation(entries(style.colours))[:n_colours]):
        look = [colour, *patterns]
        attributes: Attributes = {"brand": brand, "price": price, "colour": colour}
        attributes |= {"sizes": _sizes(rng, garment), **fabrics}
        item: Item = {
            "id": "",
            "title": f"{title} in {colour.title()}",
            "description": _description(rng, style, garment, f"{' '.join(look)} {name}", fabrics),
            "categories": [garment.category],
            "tags": [*styles, *look, fabric],
            "attributes": attributes,
            "image": draw(garment, COLOURS[colour], pattern, style.backdrop),
        }
        if n_colours > 1:
            item["group"] = f"design-{design}"
        colour_row = list(COLOURS).index(colour)
        yield item, Traits(style_row, second_row, colour_row, garment.womenswear, *hidden)


def _second_style(rng: Generator, style_row: int, shape: str) -> int:
    """A quarter of the designs also suit another style that wears their shape."""
    wearers = [row for row, style in enumerate(STYLES) if f":{shape}," in f"{style.garments},"]
    return int(rng.choice(wearers)) if rng.random() < 0.25 else style_row


def _launch_day(rng: Generator) -> float:
    return 0.0 if rng.random() < 0.7 else rng.uniform(0, HISTORY_DAYS)


def _fabrics(rng: Generator, style: Style, garment: Garment) -> dict[str, float]:
    """Shares of the material, the largest first."""
    choices = _STIFF_FABRICS.get(garment.category, entries(style.fabrics))
    main, other = map(str, rng.permutation(choices)[:2])
    percent = int(rng.choice([100, 100, 90, 80, 70, 60]))
    return {name: p / 100 for name, p in [(main, percent), (other, 100 - percent)] if p}


def _sizes(rng: Generator, garment: Garment) -> list[Scalar]:
    if garment.category in ("accessories", "bags"):
        return ["one size"]
    sizes = _SHOE_SIZES if garment.category == "shoes" else _LETTER_SIZES
    return [*sizes[rng.integers(3) : len(sizes) - rng.integers(3)]]


def _description(
    rng: Generator, style: Style, garment: Garment, what: str, fabrics: dict[str, float]
) -> str:
    material = " and ".join(f"{share:.0%} {name}" for name, share in fabrics.items())
    fit = "" if garment.category in ("accessories", "bags") else f" The fit is {_pick(rng, _FITS)}."
    return f"{style.mood}: {what.lower()} in {material}.{fit}"


def _pick(rng: Generator, choices: list[str]) -> str:
    return choices[rng.integers(len(choices))]
