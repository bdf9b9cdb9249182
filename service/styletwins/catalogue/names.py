"""The names that lead to rows, and the names of groups."""

from collections.abc import Collection, Iterator
from itertools import repeat


class Names:
    """Ids and aliases. One thread writes; every read is a single look-up."""

    def __init__(self) -> None:
        self.own: dict[str, int] = {}
        self.aliases: dict[str, int] = {}

    def row_of(self, name: str) -> int | None:
        row = self.aliases.get(name)
        return self.own.get(name) if row is None else row

    def rows_of(self, names: Collection[str]) -> Iterator[int]:
        """`row_of` each name, with -1 for None."""
        rows = map(self.own.get, names, repeat(-1))
        return map(self.aliases.get, names, rows) if self.aliases else rows

    def move_aliases(self, row: int, old: Collection[str], new: Collection[str]) -> list[int]:
        """Replace a row's aliases. Return the rows whose ids are among them."""
        self.aliases.update(dict.fromkeys(new, row))
        for alias in set(old).difference(new):
            # Another row may have taken it over already.
            if self.aliases.get(alias) == row:
                del self.aliases[alias]
        return [self.own[alias] for alias in (*old, *new) if alias in self.own]


class GroupCodes:
    """Numbers the groups in use. The number of a group that empties is given out again."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}
        self._sizes: list[int] = []
        self._free: list[int] = []

    def __len__(self) -> int:
        return len(self._codes)

    def join(self, group: str) -> int:
        code = self._codes.get(group)
        if code is None:
            if not self._free:
                self._free.append(len(self._sizes))
                self._sizes.append(0)
            code = self._codes[group] = self._free.pop()
        self._sizes[code] += 1
        return code

    def leave(self, group: str) -> None:
        code = self._codes[group]
        self._sizes[code] -= 1
        if not self._sizes[code]:
            del self._codes[group]
            self._free.append(code)
