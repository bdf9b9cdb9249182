"""Which rows describe which item or user."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from styletwins.domain.errors import InvalidInputError
from styletwins.files.cells import clean
from styletwins.files.products import parent_of
from styletwins.files.table import Table


class Groups(NamedTuple):
    rows: dict[str, list[int]]  # by id, in the file's order, a parent before its variations
    unnamed: dict[int, str]  # why each other row has no id that can be trusted


def group_rows(
    table: Table, rows: pl.DataFrame, columns: Mapping[str, Sequence[int]], variant: Sequence[int]
) -> Groups:
    """`variant` holds the columns in which a product's later rows differ."""
    ids = rows[str(columns["id"][0])]
    as_float = table.holds_float_ids(ids)
    continues = pl.lit(False)
    if variant:
        naming = pl.nth(*columns["id"], *columns.get("title", ()), *columns.get("parent", ()))
        continues = pl.all_horizontal(naming.is_null())
        continues &= pl.any_horizontal(pl.nth(variant).is_not_null())
    groups = Groups({}, {})
    id_ = None
    facts = rows.select(ids, "problem", continues.alias("continues")).iter_rows()
    for row, (cell, problem, is_later_row) in enumerate(facts):
        try:
            if not problem and not (is_later_row and id_):
                id_ = table.id_in(cell, as_float)
        except InvalidInputError as error:
            problem = f"id: {error.message}"
        if problem or id_ is None:
            groups.unnamed[row], id_ = problem, None
        else:
            groups.rows.setdefault(id_, []).append(row)
    if "parent" in columns:
        _fold_variations(groups.rows, rows, columns)
    return groups


def _fold_variations(
    groups: dict[str, list[int]], rows: pl.DataFrame, columns: Mapping[str, Sequence[int]]
) -> None:
    parents = rows[str(columns["parent"][0])].to_list()
    products = {id_: own for id_, own in groups.items() if parents[own[0]] in (None, "0")}
    skus = {
        clean(cell): id_
        for cells in (rows[str(position)].to_list() for position in columns.get("aliases", ()))
        for id_, own in products.items()
        if (cell := cells[own[0]])
    }
    for id_ in [id_ for id_ in groups if id_ not in products]:
        if parent := parent_of(clean(parents[groups[id_][0]]), products, skus):
            products[parent] += groups.pop(id_)
