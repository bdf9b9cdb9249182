"""What a user can say about a file. All that is left unsaid is found from the file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from styletwins.domain.events import Kind
from styletwins.domain.scales import Scale


@dataclass(frozen=True)
class ReadOptions:
    scale: Scale | None = None  # for ratings that name none
    kind: Kind | None = None  # for events that name none
    mapping: Mapping[str, str] = field(default_factory=dict)  # field to column; "" for none
    columns: tuple[str, ...] = ()  # the names that a missing header would give
    skipped: tuple[str, ...] = ()  # columns to leave out
    day_first: bool | None = None
    decimal_comma: bool | None = None
    encoding: str | None = None
    sheet: str | None = None
    # Takes the share of the file that has been read, which starts again at each reading.
    on_progress: Callable[[float], None] = lambda share: None
