"""Catalogues for tests, described by keyword."""

import orjson

from styletwins.catalogue.catalogue import Catalogue
from styletwins.domain.filters import Filter, parse_condition


def catalogue_of(*items):
    """Items without an id get their row number as one."""
    catalogue = Catalogue()
    put(catalogue, dict(enumerate(items)))
    return catalogue


def put(catalogue, items_by_row):
    documents = [orjson.dumps({"id": f"#{row}", **item}) for row, item in items_by_row.items()]
    catalogue.apply(list(items_by_row), documents)


def shown(catalogue, *where, categories=(), tags=()):
    wanted = Filter(tuple(categories), tuple(tags), tuple(map(parse_condition, where)))
    return catalogue.eligible(wanted).nonzero()[0].tolist()


def found(catalogue, query, prefix=False):
    """Return {row: tier}."""
    rows, tiers = catalogue.search(query, prefix)
    assert len(set(rows.tolist())) == len(rows)
    return dict(zip(rows.tolist(), tiers.tolist(), strict=True))
