"""One generation as a process serves it, amended by new items and by the worker's deltas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.catalogue.catalogue import Catalogue
from styletwins.domain.scales import Scale
from styletwins.engine.census import Census
from styletwins.engine.histories import is_placed
from styletwins.recommender.recommender import Recommender
from styletwins.recommender.snapshot import Snapshot
from styletwins.recommender.tastes import Tastes
from styletwins.recommender.twins import TwinIndex
from styletwins.recommender.untrained import untrained
from styletwins.store.arrays import from_bytes, to_bytes
from styletwins.store.packing import unpack

_DESCRIBED_AT_ONCE = 5000


class Delta(NamedTuple):
    touches: NDArray[np.uint8]  # packed events
    item_rows: NDArray[np.int32]
    item_vectors: NDArray[np.float32]
    digests: NDArray[np.uint8]  # one row a user
    twin_vectors: NDArray[np.float32]
    flags: NDArray[np.uint8]

    def encode(self) -> bytes:
        return to_bytes(self._asdict())


class ServedModel:
    def __init__(self, generation: str, snapshot: Snapshot) -> None:
        """`generation` is empty for the stand-in that serves until the first training."""
        self.generation = generation
        self.token = bytes.fromhex(generation)
        self.meta = snapshot.meta
        self.recommender = Recommender(snapshot)
        self.tastes = Tastes(snapshot)
        self.delta = ""
        self.delta_bytes = 0
        arrays = snapshot.arrays
        self._checksums = arrays["catalogue.checksums"]
        self._revision: int | None = None
        self.twins = None
        if generation:
            users = arrays["user.twin"], arrays["user.digest"], arrays["user.flags"]
            self.twins = TwinIndex(*users, arrays)

    @classmethod
    def stand_in(cls, census: Census) -> "ServedModel":
        snapshot = untrained(census.dataset)
        snapshot.arrays["catalogue.checksums"] = census.checksums
        return cls("", snapshot)

    def describe(self, catalogue: Catalogue) -> None:
        """Give a prior to each item that is new, or was described anew, since the last call."""
        if self._revision == catalogue.revision:
            return
        self._revision, checksums = catalogue.revision, catalogue.checksums()
        known = min(len(checksums), len(self._checksums))
        changed = np.flatnonzero(checksums[:known] != self._checksums[:known])
        rows = np.append(changed, np.arange(known, len(checksums))).astype(np.int32)
        for start in range(0, len(rows), _DESCRIBED_AT_ONCE):
            some = rows[start : start + _DESCRIBED_AT_ONCE]
            self.recommender.describe(some, [catalogue.item(row) for row in some])
        self._checksums = checksums

    def apply(self, position: str, encoded: bytes, scales: Sequence[Scale]) -> None:
        delta = Delta(**from_bytes(encoded))
        touches = unpack(delta.touches.tobytes())
        touches = touches[is_placed(touches, self.recommender.n_items, scales)]
        if len(touches):
            self.recommender.record(touches, scales)
        if len(delta.item_rows):
            self.recommender.set_items(delta.item_rows, delta.item_vectors)
        if self.twins and len(delta.flags):
            self.twins.update(list(map(bytes, delta.digests)), delta.twin_vectors, delta.flags)
        self.delta = position
        self.delta_bytes += len(encoded)
