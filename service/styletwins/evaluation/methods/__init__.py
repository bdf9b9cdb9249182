"""The methods that can be compared, by name."""

from collections.abc import Sequence

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.evaluation.matrices import Ratings
from styletwins.evaluation.methods.biases import Biases
from styletwins.evaluation.methods.content import Content
from styletwins.evaluation.methods.counts import popularity, trending
from styletwins.evaluation.methods.factorization import (
    Factorization,
    coordinate_descent,
    gradient_descent,
)
from styletwins.evaluation.methods.neighbours import ItemNeighbours, Pearson, UserNeighbours
from styletwins.evaluation.methods.served import served
from styletwins.evaluation.model import Method, Task
from styletwins.model.mmmf import PLAIN, ZERO_PRIOR_MEANS, TasteSettings

OURS = "styletwins"

_BOTH = Task.RATINGS | Task.LISTS

METHODS = {
    OURS: served(TasteSettings(), _BOTH | Task.TWINS),
    "zero-priors": served(ZERO_PRIOR_MEANS, Task.RATINGS | Task.TWINS),
    "mmmf": served(PLAIN, Task.RATINGS | Task.TWINS),
    "popularity": Method.classic(popularity, Task.LISTS, needs_ratings=False),
    "trending": Method.classic(trending, Task.LISTS, needs_ratings=False),
    "content": Method.classic(Content, Task.LISTS, needs_ratings=False),
    "biases": Method.classic(
        lambda dataset: Biases.tuned(Ratings.of(dataset), dataset.scales), Task.RATINGS
    ),
    "user-knn": Method.classic(UserNeighbours, _BOTH),
    "item-knn": Method.classic(ItemNeighbours, _BOTH),
    "pearson": Method.classic(Pearson, Task.TWINS),
    "mf-cd": Method.classic(lambda dataset: Factorization(dataset, coordinate_descent), _BOTH),
    "mf-sgd": Method.classic(lambda dataset: Factorization(dataset, gradient_descent), _BOTH),
}


def methods_named(names: Sequence[str]) -> dict[str, Method]:
    choices = f"choose from {', '.join(METHODS)}, or all"
    if not names:
        raise InvalidInputError.of("models", choices)
    for name in names:
        if name not in METHODS and name != "all":
            raise InvalidInputError.of("models", f"{quoted(name)} is unknown; {choices}")
    return {name: METHODS[name] for name in (METHODS if "all" in names else names)}
