"""A stored generation: what it was trained on, and loading it into shared memory."""

import os
import shutil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from filelock import FileLock
from numpy.typing import NDArray

from styletwins.recommender.snapshot import ITEM_PREFIX, Snapshot
from styletwins.store.arrays import from_blocks
from styletwins.store.feed import Totals
from styletwins.store.models import read_blocks
from styletwins.store.store import Store


class Basis(NamedTuple):
    """How far the store had come when a training read it."""

    totals: Totals
    edits: int
    wanted: str
    published_ms: int
    seconds: float

    @classmethod
    def parse(cls, text: str) -> "Basis":
        totals, *rest = orjson.loads(text)
        return cls(Totals(*totals), *rest)

    def text(self) -> str:
        return orjson.dumps(self, default=list).decode()


def halved_names(snapshot: Snapshot) -> list[str]:
    """The tables that training has rounded to float16."""
    return [
        name
        for name, array in snapshot.arrays.items()
        if name.startswith((ITEM_PREFIX, "user.")) and array.ndim == 2 and array.dtype == "f4"
    ]


def load_generation(store: Store, generation: str, cache: Path | None) -> Snapshot:
    """With a cache folder, the processes of one machine map the same files copy-on-write."""
    if cache is None:
        return Snapshot(*from_blocks(read_blocks(store, generation)))
    folder = cache / "models" / generation
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(cache / "models.lock"):
        if not (folder / "meta.json").exists():
            # A process keeps what it has mapped, even when the file is gone.
            for older in folder.parent.iterdir():
                shutil.rmtree(older)
            _download(store, generation, folder)
        names, meta = orjson.loads((folder / "meta.json").read_bytes())
        arrays = [np.load(folder / f"{n}.npy", mmap_mode="c") for n in range(len(names))]
        return Snapshot(dict(zip(names, map(np.asarray, arrays), strict=True)), meta)


def _download(store: Store, generation: str, folder: Path) -> None:
    files: list[np.memmap[Any, Any]] = []

    def allocate(name: str, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
        if name.startswith(ITEM_PREFIX):
            shape = (shape[0] + shape[0] // 8 + 1024, *shape[1:])
        path = folder / f"{len(files)}.npy"
        files.append(np.lib.format.open_memmap(path, "w+", dtype, shape))
        return files[-1]

    folder.mkdir()
    arrays, meta = from_blocks(read_blocks(store, generation), allocate)
    # meta.json vouches for the other files, so they reach the disk first.
    for file in files:
        file.flush()
    with (folder / "meta.part").open("wb") as part:
        part.write(orjson.dumps([list(arrays), meta]))
        part.flush()
        os.fsync(part.fileno())
    (folder / "meta.part").rename(folder / "meta.json")
