"""Similarity of what items say about themselves: TF-IDF of their words and labels."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from styletwins.catalogue.facets import number_in
from styletwins.catalogue.follower import BLOCK_ROWS, Follower, read_items
from styletwins.catalogue.postings import Block, with_rows
from styletwins.catalogue.words import stem, words
from styletwins.domain.records import Item

_HEADLINE_COUNT = 3  # a title word, label or attribute counts as this many words of description
_COUNTERS = 1 << 22  # document frequencies are kept by hash, so that their memory is fixed
_NORM_DRIFT = 0.01  # the share of rows that may change before all norms are taken again


class Content(Follower):
    """Cosine between vectors of sqrt(count) × log(1 + items / items with the term)."""

    def __init__(self, documents: list[bytes]) -> None:
        super().__init__(documents)
        self._frequencies = np.zeros(_COUNTERS, np.int32)
        self._blocks: tuple[Block, ...] = ()
        self._inverse_norms: dict[int, NDArray[np.float64]] = {}
        self._n_drifted = 0
        self._published: list[tuple[Block, NDArray[np.float64]]] = []

    def cosines(self, items: Sequence[Item]) -> NDArray[np.float32]:
        """Return each row's mean cosine to `items`, of which there is at least one."""
        self.catch_up()
        query: dict[int, float] = {}
        for item in items:
            terms = _terms(item)
            rarity = self._rarity(np.array(list(terms), np.int64))
            vector = np.sqrt(list(terms.values())) * rarity
            # Postings hold sqrt(count) alone, so the query carries their rarity too.
            weighted = vector * rarity / (len(items) * np.sqrt(vector @ vector))
            for key, weight in zip(terms, weighted.tolist(), strict=True):
                query[key] = query.get(key, 0.0) + weight
        keys = np.array(list(query), np.int64)
        weights = np.array(list(query.values()), np.float32)
        parts = [_dots(block, keys, weights) * inverse for block, inverse in self._published]
        return np.concatenate(parts, dtype=np.float32)

    def _rarity(self, keys: NDArray[np.int64]) -> NDArray[np.float64]:
        return np.log1p(self._n_seen / np.maximum(self._frequencies[keys % _COUNTERS], 1))

    def _index(self, rows: list[int]) -> None:
        keys: list[int] = []
        repeats: list[int] = []
        counts = []
        for item in read_items(self._documents[row] for row in rows):
            terms = _terms(item)
            keys += terms
            repeats += terms.values()
            counts.append(len(terms))
        values = np.sqrt(np.array(repeats, np.float32))
        blocks = with_rows(self._blocks, rows, counts, np.array(keys, np.int64), values)
        number = rows[0] // BLOCK_ROWS
        np.add.at(self._frequencies, blocks[number].keys % _COUNTERS, blocks[number].lengths())
        if number < len(self._blocks):
            old = self._blocks[number]
            np.subtract.at(self._frequencies, old.keys % _COUNTERS, old.lengths())
        self._inverse_norms.pop(number, None)
        self._blocks = blocks

    def _settle(self, n_indexed: int) -> None:
        self._n_drifted += n_indexed
        if self._n_drifted > _NORM_DRIFT * self._n_seen:
            self._inverse_norms, self._n_drifted = {}, 0
        for number, block in enumerate(self._blocks):
            if number not in self._inverse_norms:
                weights = block.values * np.repeat(self._rarity(block.keys), block.lengths())
                squares = np.bincount(block.places, weights * weights, block.n_rows)
                self._inverse_norms[number] = np.maximum(squares, 1e-12) ** -0.5
        self._published = [
            (block, self._inverse_norms[number]) for number, block in enumerate(self._blocks)
        ]


def _dots(block: Block, keys: NDArray[np.int64], weights: NDArray[np.float32]) -> NDArray[Any]:
    starts = block.starts[block.keys.searchsorted(keys)]
    stops = block.starts[block.keys.searchsorted(keys, "right")]
    spans = [slice(0, 0), *map(slice, starts.tolist(), stops.tolist())]
    places = np.concatenate([block.places[span] for span in spans])
    values = np.concatenate([block.values[span] for span in spans])
    return np.bincount(places, values * np.repeat(weights, stops - starts), block.n_rows)


def _terms(item: Item) -> Counter[int]:
    """Count the item's hashed terms. A label is one term whole, and also lends its words."""
    if item.get("deleted"):
        return Counter()
    labels = [*item.get("categories", ()), *item.get("tags", ())]
    wholes = [f"={label}" for label in labels]
    for name, entry in item.get("attributes", {}).items():
        if isinstance(entry, list):
            wholes += [f"{name}={value}" for value in entry]
        elif number_in(entry) is None:
            wholes.append(f"{name}={entry}")
    headline = [crc32(whole.casefold().encode()) for whole in wholes]
    headline += map(_word_key, words(item.get("title", "")))
    body = words(" ".join([item.get("description", ""), *labels]))
    return Counter([*headline * _HEADLINE_COUNT, *map(_word_key, body)])


@lru_cache(maxsize=1 << 16)
def _word_key(word: str) -> int:
    return crc32(stem(word).encode())
