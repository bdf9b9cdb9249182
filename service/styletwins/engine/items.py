"""Describing, changing and deleting items."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import orjson

from styletwins.catalogue.catalogue import Catalogue
from styletwins.domain.errors import InvalidInputError, NotFoundError, quoted
from styletwins.domain.fields import MAX_ATTRIBUTES
from styletwins.domain.records import Item, tidy
from styletwins.engine.catalogue_mirror import CatalogueMirror
from styletwins.engine.retrying import attempts
from styletwins.store.items import describe_items

Refusals = list[tuple[int, str]]


class _Draft:
    """The catalogue as it would be after the changes made so far."""

    def __init__(self, catalogue: Catalogue, last_aliases: Mapping[str, Sequence[str]]) -> None:
        """`last_aliases` are those that the batch's items will end up with."""
        self._catalogue = catalogue
        self._last_aliases = last_aliases
        self.items: dict[str, Item] = {}
        self.deletions = 0
        self._alias_owners: dict[str, str] = {}

    def find(self, name: str) -> Item | None:
        """The item that an id or alias means."""
        row = self._catalogue.row_of(name)
        stored_owner = None if row is None else self._catalogue.ids[row]
        for owner in (self._alias_owners.get(name), stored_owner):
            item = self._own(owner) if owner and owner != name else None
            if item and name in item.get("aliases", ()) and "deleted" not in item:
                return item
        return self._own(name)

    def set(self, item: Item) -> None:
        for alias in () if "deleted" in item else item.get("aliases", ()):
            other = self.find(alias)
            if other and other["id"] != item["id"] and self._keeps(other, alias):
                raise InvalidInputError.of(
                    "aliases", f"{quoted(alias)} already means the item {quoted(other['id'])}"
                )
        self.deletions += ("deleted" in item) - ("deleted" in (self._own(item["id"]) or ()))
        self.items[item["id"]] = item
        self._alias_owners.update(dict.fromkeys(item.get("aliases", ()), item["id"]))

    def documents(self) -> dict[str, bytes]:
        documents = {}
        for item_id, item in self.items.items():
            row, document = self._catalogue.own_row(item_id), orjson.dumps(item)
            if row is None or document != self._catalogue.document(row):
                documents[item_id] = document
        return documents

    def _keeps(self, item: Item, name: str) -> bool:
        if name != item["id"]:
            return name in self._last_aliases.get(item["id"], [name])
        # A row that only events created has nothing to lose by becoming an alias.
        return len(item) > 1 and "deleted" not in item

    def _own(self, item_id: str) -> Item | None:
        if item_id in self.items:
            return self.items[item_id]
        row = self._catalogue.own_row(item_id)
        return None if row is None else self._catalogue.item(row)


def put_items(mirror: CatalogueMirror, items: Sequence[Mapping[str, Any]]) -> None:
    """Replace the descriptions of all the items, or of none."""
    _commit(mirror, items, _put)


def put_acceptable_items(mirror: CatalogueMirror, items: Sequence[Mapping[str, Any]]) -> Refusals:
    """Replace what descriptions can be, and return the position and cause of the others."""
    return _commit(mirror, items, _put, lenient=True)


def patch_items(mirror: CatalogueMirror, patches: Sequence[Mapping[str, Any]]) -> None:
    _commit(mirror, patches, _patch)


def delete_item(mirror: CatalogueMirror, name: str) -> None:
    _commit(mirror, [{"id": name}], _delete)


def get_item(mirror: CatalogueMirror, name: str) -> Item:
    mirror.follow()
    return _existing(_Draft(mirror.catalogue, {}), name)


def _put(draft: _Draft, given: Mapping[str, Any]) -> None:
    current = draft.find(given["id"])
    if current and current["id"] != given["id"]:
        # Sent under an alias: that name goes on meaning the item.
        aliases = [given["id"], *(given.get("aliases") or current["aliases"])]
        given = {**given, "id": current["id"], "aliases": aliases}
    draft.set(cast(Item, tidy(given)))


def _patch(draft: _Draft, patch: Mapping[str, Any]) -> None:
    current = _existing(draft, patch["id"])
    changed = {**current, **patch, "id": current["id"]}
    if patch.get("attributes") is not None:
        changed["attributes"] = {**current.get("attributes", {}), **patch["attributes"]}
    item = cast(Item, tidy(changed))
    if len(item.get("attributes", ())) > MAX_ATTRIBUTES:
        raise InvalidInputError.of("attributes", f"an item has at most {MAX_ATTRIBUTES}")
    draft.set(item)


def _delete(draft: _Draft, given: Mapping[str, Any]) -> None:
    if current := draft.find(given["id"]):
        draft.set(cast(Item, tidy({**current, "deleted": True})))


def _existing(draft: _Draft, name: str) -> Item:
    item = draft.find(name)
    if item is None or "deleted" in item:
        raise NotFoundError(f"there is no item {quoted(name)}", {"item": name})
    return item


def _commit(
    mirror: CatalogueMirror,
    inputs: Sequence[Mapping[str, Any]],
    change: Callable[[_Draft, Mapping[str, Any]], None],
    lenient: bool = False,
) -> Refusals:
    store = mirror.store
    last_aliases = {
        given["id"]: given.get("aliases") or ()
        for given in inputs
        if change is _put or "aliases" in given
    }
    for _ in attempts():
        head = mirror.follow()
        draft, refusals = _Draft(mirror.catalogue, last_aliases), []
        for position, given in enumerate(inputs):
            try:
                change(draft, given)
            except InvalidInputError as error:
                if not lenient:
                    raise
                refusals.append((position, error.message))
        documents = draft.documents()
        # A resent change is stored already, but may not have reached the replicas yet.
        if not documents and not store.wait_replicas:
            break
        if describe_items(store, documents, head.described, draft.deletions):
            break
    return refusals
