"""Full-text search, on an in-memory SQLite FTS5 table."""

import re
import sqlite3
from array import array

import numpy as np
import orjson
from numpy.typing import NDArray

from styletwins.catalogue.follower import Follower, read_items
from styletwins.catalogue.words import forms, words
from styletwins.domain.records import Item

EXACT, HEADLINE, OTHER = 2, 1, 0
MAX_QUERY_WORDS = 64

# The table keeps neither text nor positions. It is given words already cut and folded.
_CREATE = """CREATE VIRTUAL TABLE items USING fts5(
    headline, description, content='', columnsize=0, detail=column, tokenize=ascii)"""
# Each call is one statement with one row of result: every further step would have to win
# the interpreter back from the request threads.
_WRITE = """INSERT INTO items(items, rowid, headline, description)
    SELECT ?, json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]')
    FROM json_each(?)"""
_ROWS = "SELECT group_concat(rowid) FROM items WHERE items MATCH ?"
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_ARTICLES = ("the", "a", "an")

Matches = tuple[NDArray[np.int32], NDArray[np.int8]]


class TextSearch(Follower):
    def __init__(self, documents: list[bytes]) -> None:
        super().__init__(documents)
        # With no file there are no file locks, so a fork may inherit this connection.
        self._database = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        self._database.execute(_CREATE)
        self._indexed: list[bytes] = []  # FTS5 needs a row's old words to take them out
        self._titles = array("q")  # two hashes a row: the title with and without its brackets
        self._has_descriptions = False
        self._n_unmerged = 0

    def find(self, query: str, prefix: bool) -> Matches:
        """Return the matching rows in rising order, and the tier of each."""
        query_words = words(query)
        terms = _terms(query_words[:MAX_QUERY_WORDS], prefix)
        if not terms:
            return np.empty(0, np.int32), np.empty(0, np.int8)
        every_word = " AND ".join(terms)
        self.catch_up()
        with self._lock:
            rows = self._rows(every_word)
            if not len(rows):
                rows = self._rows(" OR ".join(terms)) if len(terms) > 1 else rows
                return rows, np.full(len(rows), OTHER, np.int8)
            tiers = np.full(len(rows), OTHER if self._has_descriptions else HEADLINE, np.int8)
            if self._has_descriptions:
                tiers[rows.searchsorted(self._rows(f"headline: ({every_word})"))] = HEADLINE
            titles = np.frombuffer(self._titles, np.int64).reshape(-1, 2).take(rows, axis=0)
        tiers[np.flatnonzero(titles == _title_hash(query_words)) // 2] = EXACT
        return rows, tiers

    def _rows(self, expression: str) -> NDArray[np.int32]:
        (listed,) = self._database.execute(_ROWS, (expression,)).fetchone()
        rows = np.fromstring(listed or "", np.int32, sep=",")
        rows.sort(kind="stable")  # SQLite promises no order, though it gives this one
        return rows

    def _index(self, rows: list[int]) -> None:
        documents = [self._documents[row] for row in rows]
        removed, added = [], []
        for row, document, item in zip(rows, documents, read_items(documents), strict=True):
            if row == len(self._indexed):
                old = ("", "")
                self._indexed.append(document)
                self._titles.extend((0, 0))
            else:
                old = _columns(orjson.loads(self._indexed[row]))
                self._indexed[row] = document
            self._titles[2 * row], self._titles[2 * row + 1] = _title_hashes(item.get("title", ""))
            new = _columns(item)
            if new != old and any(old):
                removed.append((row, *old))
            if new != old and any(new):
                added.append((row, *new))
                self._has_descriptions |= bool(new[1])
        for command, entries in (("delete", removed), (None, added)):
            if entries:
                self._database.execute(_WRITE, (command, orjson.dumps(entries).decode()))

    def _settle(self, n_indexed: int) -> None:
        self._n_unmerged += n_indexed
        # One merged segment answers fastest, and holds no trace of replaced rows.
        if 2 * self._n_unmerged > len(self._indexed):
            self._database.execute("INSERT INTO items(items) VALUES ('optimize')")
            self._n_unmerged = 0


def _columns(item: Item) -> tuple[str, str]:
    if item.get("deleted"):
        return "", ""
    headline = [item.get("title", ""), *item.get("categories", ()), *item.get("tags", ())]
    return " ".join(words(" ".join(headline))), " ".join(words(item.get("description", "")))


def _terms(query_words: list[str], prefix: bool) -> list[str]:
    """Write each word as an FTS5 expression. Words hold no punctuation, so quoting is enough."""
    choices = [[f'"{form}"' for form in forms(word)] for word in query_words]
    if prefix and choices:
        choices[-1][0] += "*"
    return [f"({' OR '.join(choice)})" for choice in choices]


def _title_hashes(title: str) -> tuple[int, int]:
    whole, bare = _title_hash(words(title)), _BRACKETS.sub(" ", title)
    return whole, whole if bare == title else _title_hash(words(bare))


def _title_hash(title_words: list[str]) -> int:
    """Hash a title so that "The Matrix", "Matrix, The" and "Matrix" agree."""
    return hash(" ".join([word for word in title_words if word not in _ARTICLES] or title_words))
