"""TF-IDF content profiles: recommend what reads like the items a user liked."""

import re

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from styletwins.domain.events import Kind
from styletwins.domain.records import Item
from styletwins.evaluation.model import Model, Shopper, Values
from styletwins.evaluation.signals import opinion
from styletwins.recommender.dataset import Dataset

VIEW_WEIGHT = 0.25


class Content(Model):
    """A profile is the sum of the liked items' unit vectors, less the disliked items'."""

    def __init__(self, dataset: Dataset) -> None:
        self._scales = dataset.scales
        self._vectors = TfidfVectorizer(analyzer=_terms).fit_transform(dataset.items)

    def scores(self, shopper: Shopper) -> Values:
        history = shopper.history
        weights = opinion(history, self._scales) + VIEW_WEIGHT * (history["kind"] == Kind.VIEW)
        by_item = np.bincount(history["item"], weights, self._vectors.shape[0])
        return self._vectors @ (by_item @ self._vectors)


def _terms(item: Item) -> list[str]:
    text = f"{item.get('title', '')} {item.get('description', '')}"
    terms = [*re.findall(r"\w\w+", text), *item.get("categories", ()), *item.get("tags", ())]
    for name, values in item.get("attributes", {}).items():
        listed = values if isinstance(values, list) else [values]
        terms += [f"{name}={value}" for value in listed if isinstance(value, str)]
    return [term.casefold() for term in terms] or ["(undescribed)"]
