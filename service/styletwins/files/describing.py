"""From the rows of one item or user to what the API would be sent."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.files import platforms, products
from styletwins.files.attributes import attribute_name, survey_attributes
from styletwins.files.cells import clean
from styletwins.files.fields import cell_reader, read_flag
from styletwins.files.headers import ITEMS, Vocabulary, key_of, without_skipped
from styletwins.files.options import ReadOptions
from styletwins.files.report import REJECT_COLUMNS, Report
from styletwins.files.table import Table

Cells = Sequence[Any]  # of a row


class Describer:
    def __init__(
        self,
        table: Table,
        rows: pl.DataFrame,
        vocabulary: Vocabulary,
        options: ReadOptions,
        report: Report,
    ) -> None:
        self._table = table
        self._has_variants = vocabulary is ITEMS and not table.is_json
        self.columns = vocabulary.locate(table.names, options)
        names = without_skipped(table.names, options)
        if names[: len(REJECT_COLUMNS)] == REJECT_COLUMNS:
            names[: len(REJECT_COLUMNS)] = [""] * len(REJECT_COLUMNS)
        keys = [key_of(name) for name in names]
        self._platform = platforms.platform_of(keys) if self._has_variants else None
        self._stock = [] if "available" in options.mapping else platforms.stock_columns(keys)
        if vocabulary is ITEMS:
            self._reconsider_columns(keys, rows, options)
        self._readers: list[tuple[str, int, Callable[[str], Any]]] = [
            (field, at, cell_reader(table, field, names[at], rows[str(at)], self._platform))
            for field, positions in self.columns.items()
            for at in positions
            if field not in ("id", "parent")
        ]
        self._options = products.option_columns(names) if self._has_variants else []
        self.variant_columns = [
            at
            for at, key in enumerate(keys if self._has_variants else [])
            if at in self.columns.get("aliases", ()) or products.VARIANT_COLUMN.fullmatch(key)
        ]
        extras = self._extra_columns(names, vocabulary is ITEMS)
        self._attributes = survey_attributes(table, rows, extras, options.decimal_comma)
        self._note(rows, report)

    def latest(self, rows: list[Cells]) -> list[Cells]:
        """Drop the rows that a later one says anew, as a second PUT would."""
        if len(rows) == 1 or not self._has_variants:
            return rows[-1:]
        if "title" not in self.columns:
            return rows
        marks = [*self.columns["id"], *self.variant_columns]
        first = [rows[0][at] for at in marks]
        start = max(
            (
                place
                for place, row in enumerate(rows)
                if row[self.columns["title"][0]] and [row[at] for at in marks] == first
            ),
            default=0,
        )
        return rows[start:]

    def describe(self, id_: str, rows: list[Cells]) -> dict[str, Any]:
        record: dict[str, Any] = {"id": id_}
        own = self._own_rows(rows)
        for field, at, read in self._readers:
            # A variation's own title and availability are not its product's.
            cells = [row[at] for row in (rows if field == "aliases" else own)]
            try:
                values = [read(cell) for cell in cells if cell is not None]
            except InvalidInputError as error:
                raise InvalidInputError.of(field, error.message) from None
            if values:
                value = products.merge_fields(field, values)
                if field in record:
                    both = [record[field], value]
                    value = (
                        all(both) if field == "available" else products.merge_fields(field, both)
                    )
                record[field] = value
        if self._platform and platforms.is_sold_out(rows, self._stock):
            record["available"] = False
        if "parent" in self.columns:
            self._add_family(record, rows[0], rows[len(own) :])
        if id_ in record.get("aliases", ()):
            record["aliases"] = [alias for alias in record["aliases"] if alias != id_]
        given = record.get("attributes", {})
        if isinstance(given, dict) and (extra := self._extra_attributes(rows)):
            record["attributes"] = extra | given
        return record

    def _own_rows(self, rows: list[Cells]) -> list[Cells]:
        if "parent" not in self.columns:
            return rows
        at = self.columns["parent"][0]
        return [row for row in rows if row[at] == rows[0][at]]

    def _add_family(self, record: dict[str, Any], first: Cells, variations: list[Cells]) -> None:
        if ids := [clean(row[self.columns["id"][0]] or "") for row in variations]:
            aliases = [record.get("aliases", []), [*filter(None, ids)]]
            record["aliases"] = products.merge_fields("aliases", aliases)
        # Variations whose product is not in the file are at least shown one at a time.
        if (parent := first[self.columns["parent"][0]]) not in (None, "0"):
            record.setdefault("group", clean(parent))

    def _extra_attributes(self, rows: list[Cells]) -> dict[str, Any]:
        attributes: dict[str, Any] = {}
        for name, at, _, read in self._attributes:
            values = [v for row in rows if row[at] is not None and (v := read(row[at])) is not None]
            if values:
                attributes[name] = products.merge_attributes(name, values)
        if self._options:
            attributes |= products.read_options(rows, self._options, self._table.names)
        return attributes

    def _reconsider_columns(
        self, keys: list[str], rows: pl.DataFrame, options: ReadOptions
    ) -> None:
        """Settle the columns whose name alone does not tell what they hold."""
        columns = self.columns
        if not self._has_variants:
            columns.pop("parent", None)
        for platform, field, key in platforms.FURTHER_COLUMNS:
            if platform is self._platform and key in keys and field not in options.mapping:
                columns[field] = [*dict.fromkeys([*columns.get(field, ()), keys.index(key)])]
        if "available" in columns and "available" not in options.mapping:
            flags = [
                at
                for at in columns.pop("available")
                if keys[at] == "available" or self._holds_flags(rows[str(at)], keys[at])
            ]
            columns.update({"available": flags} if flags else {})

    def _holds_flags(self, cells: pl.Series, key: str) -> bool:
        """A `status` may be "new", and `published` a year or a date."""
        values = [self._table.value(cell) for cell in cells.drop_nulls().unique().head(50)]
        if key != "instock" and any(str(v).isdigit() and str(v) not in "012" for v in values):
            return False
        flags = 0
        for value in values:
            with suppress(InvalidInputError):
                flags += isinstance(read_flag(value), bool)
        return 2 * flags > len(values)

    def _extra_columns(self, names: list[str], of_items: bool) -> dict[int, str]:
        taken = {at for group in (*self.columns.values(), *self._options) for at in group}
        rename = products.product_attribute_name if of_items else attribute_name
        extras: dict[int, str] = {}
        for at, header in enumerate(names):
            is_private = of_items and products.PRIVATE_COLUMN.fullmatch(key_of(header))
            is_internal = self._platform and platforms.is_bookkeeping(header)
            if header and at not in taken and not is_private and not is_internal:
                name = header if self._table.is_json else rename(header)
                extras[at] = f"{name}_{at + 1}" if name in extras.values() else name
        return extras

    def _note(self, rows: pl.DataFrame, report: Report) -> None:
        report.note_columns(self.columns)
        names = self._table.names
        kinds = [f"{quoted(name)} ({kind})" for name, _, kind, _ in self._attributes]
        kinds += [f"those under {quoted(names[at])} (lists)" for at, _ in self._options]
        if kinds:
            report.found.append(f"attributes: {', '.join(kinds)}")
        used = {at for group in (*self.columns.values(), *self._options) for at in group}
        used |= {attribute.position for attribute in self._attributes}
        report.note_unused(
            at for at in range(len(names)) if at not in used and rows[str(at)].count()
        )
