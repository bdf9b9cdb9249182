"""A stored generation: what it was trained on, and loading it into shared memory."""

import errno
import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import structlog
from filelock import FileLock
from numpy.typing import NDArray

from styletwins.domain.errors import UnavailableError
from styletwins.engine.served_model import ServedModel
from styletwins.recommender.snapshot import ITEM_PREFIX, Snapshot
from styletwins.store.arrays import from_blocks
from styletwins.store.feed import Totals
from styletwins.store.models import MissingGenerationError, read_blocks
from styletwins.store.store import Store

# Raise this when a generation's arrays, deltas or profiles change in name, shape or meaning. A
# generation of another layout is then trained anew; the store's format is not concerned.
MODEL_LAYOUT = 1

log = structlog.get_logger()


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


def load_model(store: Store, generation: str, cache: Path | None) -> ServedModel:
    with _reading():
        return ServedModel(generation, load_generation(store, generation, cache))


def load_tastes(store: Store, generation: str) -> Snapshot | None:
    """None if there are none to read, since a training must be able to replace any generation."""
    with suppress(MissingGenerationError), _reading():
        return _of_our_layout(*from_blocks(read_blocks(store, generation), only="tastes."))
    return None


def load_generation(store: Store, generation: str, cache: Path | None) -> Snapshot:
    """With a cache folder, the processes of one machine map the same files copy-on-write."""
    if cache:
        try:
            return _mapped(store, generation, cache)
        except (OSError, ValueError, EOFError) as error:
            log.warning("cache unusable; keeping the model in memory", cause=str(error))
    return _of_our_layout(*from_blocks(read_blocks(store, generation)))


@contextmanager
def _reading() -> Iterator[None]:
    """However a generation is damaged, it can be served around and trained anew."""
    try:
        yield
    except (UnavailableError, MemoryError):
        raise
    except Exception as error:
        raise MissingGenerationError(f"the model is damaged ({error!r})") from error


def _of_our_layout(arrays: dict[str, NDArray[Any]], meta: dict[str, Any]) -> Snapshot:
    if meta.get("layout") != MODEL_LAYOUT:
        raise MissingGenerationError("the model is of another release")
    return Snapshot(arrays, meta)


def _mapped(store: Store, generation: str, cache: Path) -> Snapshot:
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
        return _of_our_layout(dict(zip(names, map(np.asarray, arrays), strict=True)), meta)


def _download(store: Store, generation: str, folder: Path) -> None:
    files: list[np.memmap[Any, Any]] = []

    def allocate(name: str, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
        if name.startswith(ITEM_PREFIX):
            shape = (shape[0] + shape[0] // 8 + 1024, *shape[1:])
        # Writing to a map on a full disk would end the process with SIGBUS.
        if shutil.disk_usage(folder).free < math.prod(shape) * dtype.itemsize + 2**20:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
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
