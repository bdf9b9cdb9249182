"""The link between tastes and descriptions: labels one way, new items' shares the other."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from styletwins.domain.records import Item
from styletwins.recommender.tastes_signals import tags_of, terms_of, words_of

MAX_TERMS = 1000
LABEL_TERMS = 3
SPARE_TERMS = 6
# A shop chose its tags to describe things; a word of prose may be there by chance.
TITLE_WEIGHT = 0.5
DESCRIPTION_WEIGHT = 0.1
CHANCE_ITEMS = 3
# A further term joins a label only if it is at least this distinctive, relative to the first.
WEAKEST_TERM = 0.11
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

    # Favours items that are typical and well known, as the exemplars beside the label are.
    typical = shares**2 * likes[:, None] ** 1.5 + 1e-9
    overall = has_term @ (typical.sum(1) / typical.sum())
    typical /= typical.sum(0)
    inside = has_term @ typical
    best_uses = _best_uses(items)
    names, weights = zip(*(best_uses[term] for term in terms), strict=True)
    weight = np.array(weights)[:, None]
    # Discounting a term's heaviest items silences the words that only a title or two bring.
    one_item = (has_term @ typical**2) / inside
    spread = np.maximum(inside - one_item * np.where(weight < 1, CHANCE_ITEMS, 1), 0)
    distinction = weight * spread * np.log(inside / overall[:, None]) * (lifts > 0)
    return Vocabulary(_labels(distinction, names), terms, lifts.astype(np.float16))


def _best_uses(items: Sequence[Item]) -> dict[str, tuple[str, float]]:
    """Each term's spelling and weight, from the most telling field that it appears in.

    A number in a title, such as a year or a size, says little.
    """
    fields = [
        (DESCRIPTION_WEIGHT, (words_of(item.get("description", "")) for item in items)),
        (TITLE_WEIGHT, (words_of(item.get("title", "")) for item in items)),
        (1.0, (tags_of(item) for item in items)),
    ]
    return {
        name.casefold(): (name, DESCRIPTION_WEIGHT if weight < 1 and name.isdigit() else weight)
        for weight, names in fields
        for name in chain.from_iterable(names)
    }


def _labels(distinction: NDArray[np.float64], names: Sequence[str]) -> list[str]:
    """Name each taste by its most distinctive term, then by those that tell it from its kin."""
    labels: list[str] = []
    used_after: defaultdict[int, Counter[int]] = defaultdict(Counter)  # by a label's first term
    for taste, scores in enumerate(distinction.T):
        first = int(scores.argmax())
        used = used_after[first]
        strong = np.flatnonzero(scores > max(WEAKEST_TERM * scores[first], 0)).tolist()
        chosen: list[int] = []
        for term in sorted(strong, key=lambda t: -scores[t] / (1 + used[t])):
            if len(chosen) < LABEL_TERMS and _is_new(term, chosen, names):
                chosen.append(term)
        # A label that is taken gives up its last place to a weaker term.
        start = chosen[: LABEL_TERMS - 1]
        weaker = [t for t in np.argsort(-scores)[:SPARE_TERMS].tolist() if scores[t] > 0]
        choices = [chosen, *([*start, t] for t in weaker if _is_new(t, start, names))]
        chosen = min(choices, key=lambda terms: _joined(terms, names) in labels)
        used.update(chosen[1:])
        label = _joined(chosen, names) or _numbered(taste)
        labels.append(f"{label} #{taste}" if label in labels else label)
    return labels


def _joined(terms: Sequence[int], names: Sequence[str]) -> str:
    return " · ".join(names[t][0].upper() + names[t][1:] for t in terms)


def _is_new(term: int, chosen: Sequence[int], names: Sequence[str]) -> bool:
    return not any(term == other or _alike(names[term], names[other]) for other in chosen)


def _alike(one: str, other: str) -> bool:
    """Whether two terms say the same, as "Boots" and "ankle boot" do."""
    stems = [{word.rstrip("s")[:5] for word in words_of(term.casefold())} for term in (one, other)]
    return bool(stems[0] & stems[1])


def _numbered(taste: int) -> str:
    return f"Taste {taste}"
