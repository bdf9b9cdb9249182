"""What is particular to the product exports of Shopify and WooCommerce."""

import html
import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

from styletwins.files.cells import clean_text
from styletwins.files.headers import key_of
from styletwins.files.numbers import read_any_number

# These say nothing about a product, and some, such as a paid download's address, are secret.
_BOOKKEEPING = re.compile(
    r"""(variant)?(inventory(tracker|policy)|fulfillmentservice|requiresshipping|taxable|taxcode
        |weightunit(fordisplay)?|image(url)?)
    |image(position|alttext)|seo(title|description)|option\dlinkedto|chargetax|included\w+
    |continuesellingwhenoutofstock|type|tax(status|class)|shippingclass|position|lowstockamount
    |backordersallowed|soldindividually|allowcustomerreviews|purchasenote|buttontext|download\w+
    |datesaleprice(starts|ends)|attribute\d+(visible|global|default)|upsells|crosssells""",
    re.VERBOSE,
)
_QUANTITY = ("variantinventoryqty", "inventoryquantity")
_TRACKER = ("variantinventorytracker", "inventorytracker")
_POLICY = ("variantinventorypolicy", "continuesellingwhenoutofstock")


class Platform(Enum):
    SHOPIFY = auto()
    WOOCOMMERCE = auto()


# The platform, a field, and the key of a column that also holds that field there.
FURTHER_COLUMNS = [
    (Platform.SHOPIFY, "categories", "type"),
    (Platform.WOOCOMMERCE, "description", "shortdescription"),
]


def platform_of(keys: Sequence[str]) -> Platform | None:
    """Tell an export by the keys of its header."""
    if {"handle", "urlhandle"} & {*keys}:
        return Platform.SHOPIFY
    if "visibilityincatalog" in keys or {"regularprice", "parent"} <= {*keys}:
        return Platform.WOOCOMMERCE
    return None


def is_bookkeeping(header: str) -> bool:
    is_hidden_field = re.match(r"(?i)meta:\s*_", header)  # by WordPress's custom
    return bool(is_hidden_field or _BOOKKEEPING.fullmatch(key_of(header)))


def without_markup(cell: str) -> str:
    text = clean_text(cell).replace("\\n", " ")  # as WooCommerce writes a line break
    text = re.sub(r"(?is)<(style|script)\b.*?(</\1>|$)", " ", text)
    text = re.sub(r"(?i)</?(p|br|li|div|tr|td|h\d)\b[^<>]*>", " ", text)
    return " ".join(html.unescape(re.sub(r"</?[A-Za-z!][^<>]*>", "", text)).split())


def woocommerce_list(cell: str, marks: str = "|") -> list[str]:
    """Divide at commas and `marks`. Commas that do not divide are escaped, and so is HTML."""
    parts = re.split(rf"(?<!\\),(?!(?<=\d,)\d)|[{marks}]", clean_text(cell))
    names = (html.unescape(part.replace("\\,", ",")).strip() for part in parts)
    return [*dict.fromkeys(filter(None, names))]


def stock_columns(keys: Sequence[str]) -> list[int]:
    """The positions of Shopify's quantity, tracker and policy; none unless it has all three."""
    found = [keys.index(k) for names in (_QUANTITY, _TRACKER, _POLICY) for k in names if k in keys]
    return found if len(found) == 3 else []


def is_sold_out(rows: Sequence[Sequence[Any]], columns: Sequence[int]) -> bool:
    """Whether every variant is counted, has run out, and may not be sold regardless."""

    def has_run_out(quantity: str, tracker: str, policy: str) -> bool:
        left = read_any_number(quantity)
        is_limited = bool(tracker) and policy.lower() in ("deny", "false")
        return is_limited and left is not None and left <= 0

    cells = ([clean_text(row[at] or "") for at in columns] for row in rows)
    variants = [variant for variant in cells if any(variant)]  # the others only add an image
    return bool(variants) and all(has_run_out(*variant) for variant in variants)
