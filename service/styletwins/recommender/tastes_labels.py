"""The link between tastes and descriptions: labels one way, new items' shares the other."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from styletwins.domain.records import Item
from styletwins.recommender.tastes_signals import WORD, tags_of, terms_of, words_of

MAX_TERMS = 1000
LABEL_TERMS = 3
# A shop chose its tags to describe things; a word of a title may be there by chance.
WORD_DISCOUNT = 0.4
# A further term joins a label only if it is at least this distinctive, relative to the first.
WEAKEST_TERM = 0.15
# A term counts as if it were also on this many items of no particular taste.
NEUTRAL_ITEMS = 2.0


class Vocabulary(NamedTuple):
    labels: list[str]
    terms: list[str]
    lifts: NDArray[np.float16]  # (terms, tastes): log P(taste | term) / P(taste)


def learn_vocabulary(
    items: Sequence[Item], shares: NDArray[np.float32], likes: NDArray[np.float32]
) -> Vocabulary:
    """Relate the terms of `items` to their `shares` (items, tastes) and counts of `likes`."""
    count = shares.shape[1]
    item_terms = [terms_of(item) - ENGLISH_STOP_WORDS for item in items]
    uses = Counter(term for terms in item_terms for term in terms)
    common = sorted((term for term in uses if uses[term] > 1), key=lambda t: (-uses[t], t))
    terms = common[:MAX_TERMS]
    if not terms:
        return Vocabulary([_numbered(t) for t in range(count)], [], np.zeros((0, count), "f2"))
    has_term = CountVectorizer(analyzer=list, vocabulary=terms).transform(item_terms).T

    trusted = shares * (likes / (likes + 3))[:, None] + 1e-9
    base = trusted.sum(0) / trusted.sum()
    given_term = has_term @ trusted + NEUTRAL_ITEMS * base
    lifts = np.log(given_term / given_term.sum(1, keepdims=True) / base)

    # Squared shares favour typical items; the root keeps one best-seller from naming a taste.
    typical = shares**2 * np.sqrt(likes)[:, None] + 1e-9
    overall = has_term @ (typical.sum(1) / typical.sum())
    typical /= typical.sum(0)
    inside = has_term @ typical
    # Leaving out each term's heaviest item silences words that only one title brings.
    heaviest = [has_term.multiply(column).max(1).toarray().ravel() for column in typical.T]
    spread = inside - np.transpose(heaviest)
    distinction = spread * np.log(inside / overall[:, None]) * (lifts > 0)

    tags = {tag.casefold(): tag for item in items for tag in tags_of(item)}
    spelling = {word.casefold(): word for item in items for word in words_of(item)} | tags
    distinction[[term not in tags for term in terms]] *= WORD_DISCOUNT
    labels = _labels(distinction, [spelling[term] for term in terms])
    return Vocabulary(labels, terms, lifts.astype(np.float16))


def _labels(distinction: NDArray[np.float64], names: list[str]) -> list[str]:
    """Name each taste by its most distinctive terms, and no two tastes alike."""
    labels: list[str] = []
    for taste, scores in enumerate(distinction.T):
        chosen: list[str] = []
        for term in np.argsort(-scores, kind="stable"):
            if len(chosen) == LABEL_TERMS or scores[term] <= max(WEAKEST_TERM * scores.max(), 0):
                break
            if not any(_overlap(names[term], name) for name in chosen):
                chosen.append(names[term])
        label = " · ".join(name[0].upper() + name[1:] for name in chosen) or _numbered(taste)
        labels.append(f"{label} #{taste}" if label in labels else label)
    return labels


def _overlap(one: str, other: str) -> bool:
    """Whether two terms say the same, as "Boots" and "ankle boot" do."""
    stems = [{w.rstrip("s")[:5] for w in WORD.findall(term.casefold())} for term in (one, other)]
    return bool(stems[0] & stems[1])


def _numbered(taste: int) -> str:
    return f"Taste {taste}"
