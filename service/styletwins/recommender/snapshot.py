"""The result of a training, in a form that can be stored without pickling."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

ITEM_PREFIX = "item."


@dataclass(frozen=True)
class Snapshot:
    """Named numeric arrays, and facts that fit JSON.

    An array whose name starts with `item.` has one row per item. When served, it is a private
    memory map that goes on past `meta["items"]` with zeroed rows, so that new items find room
    and processes share every page they leave unchanged.
    """

    arrays: dict[str, NDArray[Any]]
    meta: dict[str, Any]
