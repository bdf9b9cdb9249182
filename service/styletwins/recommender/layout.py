"""The names of a snapshot's ranking arrays, where the model's parts do not name their own."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from numpy.typing import NDArray

Arrays: TypeAlias = dict[str, NDArray[Any]]

ITEM_FEATURES, USER_FEATURES, INDEX = "features.item.", "features.user.", "ranking_index."
TWIN_VECTORS = "user.twin"
QUESTIONS = "onboarding.rows"
ALERT_RULE = "alerts.rule"
LINKED_ROWS, LINK_TARGETS, LINK_WEIGHTS = "links.rows", "links.targets", "links.weights"


def prefixed(arrays: Mapping[str, NDArray[Any]], prefix: str) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def named(arrays: Mapping[str, NDArray[Any]], prefix: str) -> Arrays:
    """The arrays that were `prefixed`, under their own names."""
    return {name[len(prefix) :]: array for name, array in arrays.items() if name.startswith(prefix)}
