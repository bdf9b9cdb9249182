"""What tastes are made of: the items that a user likes, and the terms that describe an item."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events, Kind
from styletwins.domain.history import liked_ratings
from styletwins.domain.records import Item
from styletwins.domain.scales import Scale

_WANTED = [Kind.BOOKMARK.value, Kind.CART.value, Kind.PURCHASE.value]
_WORD = re.compile(r"[^\W_]{3,}")
MAX_TERM_LENGTH = 40
MAX_TEXT_LENGTH = 400


def liked_positions(
    events: Events, owners: NDArray[np.integer], scales: Sequence[Scale]
) -> NDArray[np.intp]:
    """Return the position of one event for each item that its owner likes, by rising owner.

    On one item a rating decides, or else the latest event other than a view: so a return undoes
    a purchase. Views stand in for a user who likes nothing.
    """
    kinds = events["kind"]
    is_view = kinds == Kind.VIEW.value
    pairs = owners.astype(np.int64) << 31 | events["item"]
    order = np.argsort(pairs * 3 + ~is_view + (kinds == Kind.RATING.value), kind="stable")
    deciding = order[np.diff(pairs[order], append=-1) != 0]
    liked = (liked_ratings(events, scales) | np.isin(kinds, _WANTED))[deciding]
    likes_nothing = ~np.isin(owners[deciding], owners[deciding[liked]])
    return deciding[liked | (is_view[deciding] & likes_nothing)]


def tags_of(item: Item) -> list[str]:
    """An item's categories, tags and text attributes, as written. Sizes in stock are no taste."""
    tags = [*item.get("categories", ()), *item.get("tags", ())]
    for name, value in item.get("attributes", {}).items():
        values = value if isinstance(value, list) else [value]
        tags += [v for v in values if isinstance(v, str) and name not in ("size", "sizes")]
    return [tag for tag in tags if 1 < len(tag) <= MAX_TERM_LENGTH]


def words_of(text: str) -> list[str]:
    """The words that open a text, as written."""
    return [word for word in _WORD.findall(text[:MAX_TEXT_LENGTH]) if len(word) <= MAX_TERM_LENGTH]


def terms_of(item: Item) -> set[str]:
    words = words_of(item.get("title", "")) + words_of(item.get("description", ""))
    return {term.casefold() for term in tags_of(item) + words}
