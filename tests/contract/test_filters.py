"""Filters against a plain reading of their rules."""

import operator

from hypothesis import given
from hypothesis import strategies as st

from tests.catalogue.shelf import catalogue_of, shown

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
NAMES = st.sampled_from(["price", "Price", "size"])
WORDS = st.sampled_from(["red", "RED", "Straße", "strasse", "a b", "true"])
NUMBERS = st.sampled_from([-1, 0, 0.1, 2, 2.0, 16_777_217, 1e15])
VALUES = WORDS | NUMBERS | NUMBERS.map(str) | st.booleans()
LABELS = st.lists(WORDS, max_size=2)
ITEMS = st.fixed_dictionaries(
    {
        "categories": LABELS,
        "tags": LABELS,
        "attributes": st.dictionaries(NAMES, VALUES | st.lists(VALUES, max_size=3)),
    }
)
CONDITIONS = st.tuples(NAMES, st.sampled_from(["=", "!="]), WORDS | NUMBERS) | st.tuples(
    NAMES, st.sampled_from(list(COMPARISONS)), NUMBERS
)


def meaning(value):
    try:
        return float(str(value))
    except ValueError:
        return str(value).casefold()


def holds(item, name, sign, wanted):
    values = [
        meaning(value)
        for own, entry in item["attributes"].items()
        if own.casefold() == name.casefold()
        for value in (entry if isinstance(entry, list) else [entry])
    ]
    if sign in COMPARISONS:
        return any(COMPARISONS[sign](v, wanted) for v in values if isinstance(v, float))
    return (meaning(wanted) in values) == (sign == "=")


@given(st.lists(ITEMS, max_size=8), LABELS, LABELS, st.lists(CONDITIONS, max_size=2))
def test_a_filter_passes_exactly_the_items_that_it_describes(items, categories, tags, conditions):
    def passes(item):
        own_categories, own_tags = ({*map(meaning, item[f])} for f in ("categories", "tags"))
        return (
            (not categories or not own_categories.isdisjoint(map(meaning, categories)))
            and own_tags.issuperset(map(meaning, tags))
            and all(holds(item, *condition) for condition in conditions)
        )

    where = ["".join(map(str, condition)) for condition in conditions]
    found = shown(catalogue_of(*items), *where, categories=categories, tags=tags)
    assert found == [row for row, item in enumerate(items) if passes(item)]
