"""What a reading found, and the rows that it could not use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from styletwins.domain.errors import quoted

SHOWN_REJECTS = 10
REJECT_COLUMNS = ["line", "cause"]  # before the file's own, in a file of rejected rows


class Reject(NamedTuple):
    line: int
    cause: str
    cells: Sequence[str | None]


@dataclass
class Report:
    names: list[str]  # of the file's columns
    found: list[str]  # one line for each finding
    shown: Callable[[str], str]  # a cell as plain text
    used: int = 0  # rows
    rejected: int = 0
    first_rejects: list[Reject] = field(default_factory=list)
    on_reject: Callable[[Reject], None] = lambda reject: None

    def reject(self, reject: Reject) -> None:
        self.rejected += 1
        if len(self.first_rejects) < SHOWN_REJECTS:
            self.first_rejects.append(reject)
        self.on_reject(reject)

    def note_columns(self, columns: Mapping[str, Sequence[int]]) -> None:
        named = (
            f"{name} = {' + '.join(quoted(self.names[position]) for position in positions)}"
            for name, positions in columns.items()
        )
        self.found.append(f"columns: {', '.join(named)}")

    def note_unused(self, positions: Iterable[int]) -> None:
        names = (
            quoted(self.names[at]) if self.names[at] else f"column {at + 1}" for at in positions
        )
        if unused := ", ".join(names):
            self.found.append(f"not used: {unused}")

    def rejects_text(self) -> list[str]:
        lines = [f"line {line}: {cause}" for line, cause, _ in sorted(self.first_rejects)]
        unshown = self.rejected - len(lines)
        return lines + [f"and {unshown:,} more"] * (unshown > 0)
