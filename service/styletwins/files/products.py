"""Shop exports, which spread one product over several rows."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from styletwins.files.attributes import attribute_name
from styletwins.files.cells import clean_text
from styletwins.files.fields import LIST_FIELDS
from styletwins.files.headers import key_of
from styletwins.files.platforms import woocommerce_list

# Browsers can see an item's attributes, so a shop's costs and its customers stay out of them.
PRIVATE_COLUMN = re.compile(r"(variant)?cost(peritem|price|ofgoods)?|(user|customer)(id)?")
VARIANT_COLUMN = re.compile(r"(variant)?(size|colou?r)s?|(option|attribute)\d+values?|image(src)?")
_STOCK = re.compile(r"stock|inventory(_qty|_quantity)?|quantity|qty")


def product_attribute_name(header: str) -> str:
    name = attribute_name(re.sub(r"\(product\.metafields\..*|\?$", "", header) or header)
    name = name.removeprefix("variant_")
    return "price" if name == "regular_price" else name


def option_columns(names: Sequence[str]) -> list[tuple[int, int]]:
    """The positions of pairs such as `Option1 Name` and `Option1 Value`."""
    keys = {key_of(name).removesuffix("s"): position for position, name in enumerate(names)}
    return [
        (position, keys[f"{match[1]}value"])
        for key, position in keys.items()
        if (match := re.fullmatch(r"((?:option|attribute)\d+)name", key))
        and f"{match[1]}value" in keys
    ]


def read_options(
    rows: Sequence[Sequence[Any]], pairs: Sequence[tuple[int, int]], names: Sequence[str]
) -> dict[str, list[str]]:
    """Gather a product's sizes, colours and so on. Only its first row need name them."""
    options: dict[str, dict[str, None]] = {}
    for name_at, value_at in pairs:
        name = ""
        is_list = key_of(names[value_at]).endswith("s")
        for row in rows:
            name = attribute_name(clean_text(row[name_at] or "")) or name
            text = clean_text(row[value_at] or "")
            if name and text and text != "Default Title":  # Shopify's word for no options
                values = woocommerce_list(text) if is_list else [text]
                options.setdefault(name, {}).update(dict.fromkeys(values))
    return {name: [*values] for name, values in options.items()}


def merge_fields(field: str, values: list[Any]) -> Any:
    """One field's value for a product, from the values in its rows."""
    if len(values) == 1:
        return values[0]
    if field in LIST_FIELDS:
        return _distinct(values)
    return any(values) if field == "available" else values[0]


def merge_attributes(name: str, values: list[Any]) -> Any:
    """A product costs what its cheapest variant does, and has all their stock, sizes and so on."""
    if len(values) == 1:
        return values[0]
    numbers = [value for value in values if type(value) in (int, float)]
    if numbers and "price" in name:
        return min(numbers)
    if numbers and _STOCK.fullmatch(name):
        return sum(numbers)
    distinct = _distinct(values)
    return distinct if len(distinct) > 1 or isinstance(values[0], list) else values[0]


def parent_of(reference: str, ids: Mapping[str, object], skus: Mapping[str, str]) -> str | None:
    """The product that a variation names as `id:44`, by its id or by its SKU."""
    if reference in skus:
        return skus[reference]
    return next((id_ for id_ in (reference, reference.removeprefix("id:")) if id_ in ids), None)


def _distinct(values: list[Any]) -> list[Any]:
    flat = (entry for value in values for entry in (value if isinstance(value, list) else [value]))
    return [*{repr(entry): entry for entry in flat}.values()]
