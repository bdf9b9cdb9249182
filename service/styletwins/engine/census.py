"""Reading the whole store as a dataset to train on."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from styletwins.catalogue.catalogue import Catalogue
from styletwins.domain.errors import UnavailableError
from styletwins.domain.events import EVENT
from styletwins.domain.records import Attributes, Item, User
from styletwins.engine.catalogue_mirror import CatalogueMirror
from styletwins.engine.histories import scan_histories
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.twins import DISCOVERABLE, HAS_HANDLE

_NO_ATTRIBUTES: Attributes = {}


class Census(NamedTuple):
    dataset: Dataset
    digests: list[bytes]  # by user row
    flags: NDArray[np.uint8]  # by user row
    checksums: NDArray[np.uint32]  # by item row, of the descriptions that the dataset has


class _Items(Sequence[Item]):
    """Descriptions as they stood, parsed one at a time."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._documents = [catalogue.document(row) for row in range(len(catalogue))]

    def __len__(self) -> int:
        return len(self._documents)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return [orjson.loads(document) for document in self._documents[row]]
        return orjson.loads(self._documents[row])

    def __iter__(self) -> Iterator[Item]:
        return map(orjson.loads, self._documents)


def twin_flags(user: User | None) -> int:
    if not user or not user.get("discoverable", True):
        return 0
    return DISCOVERABLE | (HAS_HANDLE if "handle" in user else 0)


def take_census(mirror: CatalogueMirror, limit_per_shard: int = 0) -> Census:
    mirror.follow()
    catalogue = mirror.catalogue
    # One buffer that grows in place: joining a list of batches would need twice the memory.
    buffer = bytearray()
    digests, flags, attributes, lengths = [], [], [], [np.zeros(1, np.int64)]
    for states, events, owners in scan_histories(mirror, limit_per_shard):
        buffer += events.tobytes()
        lengths.append(np.bincount(owners, minlength=len(states)))
        for state in states:
            user = state.user
            digests.append(state.digest)
            flags.append(twin_flags(user))
            attributes.append(user.get("attributes", _NO_ATTRIBUTES) if user else _NO_ATTRIBUTES)
    with mirror.lock:
        if mirror.catalogue is not catalogue:
            raise UnavailableError("the store was replaced while it was read")
        starts = np.concatenate(lengths).cumsum()
        dataset = Dataset(
            np.frombuffer(buffer, EVENT), starts, mirror.scales, _Items(catalogue), attributes
        )
        return Census(dataset, digests, np.array(flags, np.uint8), catalogue.checksums())
