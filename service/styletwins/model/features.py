"""Dense features from an item's description or a user's attributes.

Every label and word is a column, and a number is shared between its two nearest knots, so its
effect need not be linear and an outlier counts as the last knot. The columns are then projected
on their leading singular vectors. What is missing or was never seen adds nothing.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Record: TypeAlias = Mapping[str, Any]
Term: TypeAlias = tuple[int, float | None, float]  # key, number if it is one, weight

_TEXT_WEIGHTS = {"title": 0.7, "description": 0.7}
_NOT_DESCRIPTIVE = frozenset({"id", "url", "image", "available", "aliases", "deleted"})
_WORD = re.compile(r"\w{2,}")
_MAX_TEXT = 1_000
_MAX_LABELS = 1_000
_MAX_NUMBERS = 32
_MAX_CODES = 24  # an attribute with no more values than this gets a knot for each
_KNOTS = 7
_LARGEST = 1e300
_SAMPLE = 20_000


class Features:
    """Applies the arrays of `fit_features`."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._projection = np.asarray(arrays["projection"], np.float32)
        self._columns = _Columns(arrays["labels"], arrays["numbers"], arrays["knots"])
        self.width: int = self._projection.shape[1]

    def transform(self, records: Collection[Record]) -> NDArray[np.float32]:
        """Return one row a record, of mean square length 1; zeros where nothing is known."""
        features = np.zeros((len(records), self.width), np.float32)
        for row, record in enumerate(records if self.width else ()):
            columns, weights = self._columns.of(_terms(record))
            if columns:
                features[row] = np.dot(weights, self._projection.take(columns, axis=0))
        return features


def fit_features(records: Iterable[Record], width: int = 48) -> dict[str, NDArray[Any]]:
    """Learn at most `width` features from a sample of the records, which are read once."""
    sample = [list(_terms(record)) for record in _sample_described(records)]
    labels, numbers, knots = _vocabulary(sample)
    arrays: dict[str, NDArray[Any]] = {"labels": labels, "numbers": numbers, "knots": knots}
    columns = _Columns(labels, numbers, knots)
    gram = np.zeros((len(labels) + len(knots),) * 2)
    holders = np.zeros(len(gram))
    for terms in sample:
        places, weights = columns.of(terms)
        np.add.at(gram, np.ix_(places, places), np.outer(weights, weights))
        holders[places] += 1
    rarity = np.sqrt(np.log1p(len(sample) / np.maximum(holders, 1)))
    variances, directions = np.linalg.eigh(gram * np.outer(rarity, rarity))
    kept = np.flatnonzero(variances > 1e-6 * variances.max(initial=0))[::-1][:width]
    length = np.sqrt(variances[kept].sum() / len(sample)) if len(kept) else 1.0
    arrays["projection"] = (rarity[:, None] * directions[:, kept] / length).astype(np.float16)
    return arrays


class _Columns:
    """The labels come first, then every knot of every numeric attribute."""

    def __init__(self, labels: NDArray[Any], numbers: NDArray[Any], knots: NDArray[Any]) -> None:
        self._labels = {key: column for column, key in enumerate(labels.tolist())}
        self._numbers: dict[int, tuple[int, list[float]]] = {}
        for place, (key, knot) in enumerate(zip(numbers.tolist(), knots.tolist(), strict=True)):
            self._numbers.setdefault(key, (len(labels) + place, []))[1].append(knot)

    def of(self, terms: Iterable[Term]) -> tuple[list[int], list[float]]:
        columns, weights = [], []
        for key, number, weight in terms:
            if number is None:
                if key in self._labels:
                    columns.append(self._labels[key])
                    weights.append(weight)
            elif key in self._numbers:
                first, knots = self._numbers[key]
                above = min(max(bisect_left(knots, number), 1), len(knots) - 1)
                share = (number - knots[above - 1]) / (knots[above] - knots[above - 1])
                share = min(max(share, 0.0), 1.0)
                columns += [first + above - 1, first + above]
                weights += [weight * (1 - share), weight * share]
        return columns, weights


def _terms(record: Record) -> Iterator[Term]:
    """Each field has the same total weight, however many values it lists."""
    for name, value in record.items():
        if name in _NOT_DESCRIPTIVE:
            continue
        if isinstance(value, dict):
            yield from _terms(value)
        elif name in _TEXT_WEIGHTS and isinstance(value, str):
            words = dict.fromkeys(_WORD.findall(value[:_MAX_TEXT].casefold()))
            for word in words:
                yield _key(word), None, _TEXT_WEIGHTS[name] * len(words) ** -0.5
        else:
            values = value if isinstance(value, list) else [value]
            weight = max(len(values), 1) ** -0.5
            for one in values:
                if isinstance(one, str | bool):
                    yield _key(f"{name}={one}".casefold()), None, weight
                elif one is not None and abs(one) < _LARGEST:
                    yield _key(name), float(one), weight


def _key(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _sample_described(records: Iterable[Record]) -> list[Record]:
    """Evenly spaced records among those that say anything."""
    sample: list[Record] = []
    stride = 1
    described = (record for record in records if not record.keys() <= _NOT_DESCRIPTIVE)
    for place, record in enumerate(described):
        if place % stride == 0:
            sample.append(record)
            if len(sample) == _SAMPLE:
                sample, stride = sample[::2], stride * 2
    return sample


def _vocabulary(sample: list[list[Term]]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The commonest labels that two records share, and each knot with its attribute's key."""
    holders: Counter[int] = Counter()
    values: defaultdict[int, list[float]] = defaultdict(list)
    for terms in sample:
        holders.update(sorted({key for key, number, _ in terms if number is None}))
        for key, number, _ in terms:
            if number is not None:
                values[key].append(number)
    labels = [key for key, count in holders.most_common(_MAX_LABELS) if count > 1]
    numbers, knots = [], []
    for key in sorted(values, key=lambda key: -len(values[key]))[:_MAX_NUMBERS]:
        places = np.unique(values[key])
        if len(places) > _MAX_CODES:
            shares = np.linspace(0.02, 0.98, _KNOTS)
            places = np.unique(np.quantile(values[key], shares, method="nearest"))
        if len(places) > 1:
            numbers += [key] * len(places)
            knots += places.tolist()
    return np.array(labels, np.uint32), np.array(numbers, np.uint32), np.array(knots, np.float64)
