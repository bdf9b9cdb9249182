"""Named arrays as blocks of bytes: a JSON manifest, then the arrays' data end to end."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from styletwins.domain.errors import BrokenModelError

_BLOCK_SIZE = 2**18 - 16  # with Redis's own header, just fills one allocation

Allocator = Callable[[str, tuple[int, ...], np.dtype[Any]], NDArray[Any]]


def to_blocks(
    arrays: Mapping[str, NDArray[Any]], meta: Mapping[str, Any], halved: Collection[str] = ()
) -> Iterator[bytes]:
    """The arrays named in `halved` travel as float16."""
    layout = [
        (name, array.shape, array.dtype.str, "<f2" if name in halved else array.dtype.str)
        for name, array in arrays.items()
    ]
    yield orjson.dumps({"arrays": layout, "meta": meta}, option=orjson.OPT_SERIALIZE_NUMPY)
    buffer = bytearray()
    for name, _, _, stored in layout:
        flat = arrays[name].reshape(-1)
        for start in range(0, len(flat), _BLOCK_SIZE):
            buffer += flat[start : start + _BLOCK_SIZE].astype(stored).tobytes()
            while len(buffer) >= _BLOCK_SIZE:
                yield bytes(buffer[:_BLOCK_SIZE])
                del buffer[:_BLOCK_SIZE]
    yield bytes(buffer)


def from_blocks(
    blocks: Iterator[bytes],
    allocate: Allocator = lambda _, shape, dtype: np.empty(shape, dtype),
    only: str = "",
) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    """Fill the arrays that `allocate` gives, which may have more rows than were stored.

    Reading stops at the first array whose name does not start with `only`.
    """
    manifest = orjson.loads(next(blocks))
    arrays, buffer = {}, b""
    for name, shape, dtype, stored in manifest["arrays"]:
        if not name.startswith(only):
            break
        if np.dtype(dtype).hasobject:
            raise BrokenModelError(f"the stored array {name} is not plain data")
        arrays[name] = allocate(name, tuple(shape), np.dtype(dtype))
        unfilled = arrays[name].reshape(-1)[: int(np.prod(shape))]
        width = np.dtype(stored).itemsize
        while len(unfilled):
            while len(buffer) < width:
                buffer += next(blocks)
            count = min(len(unfilled), len(buffer) // width)
            unfilled[:count] = np.frombuffer(buffer, stored, count)
            unfilled, buffer = unfilled[count:], buffer[count * width :]
    return arrays, manifest["meta"]


def to_bytes(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    manifest, *data = to_blocks(arrays, {})
    return manifest + b"\n" + b"".join(data)


def from_bytes(packed: bytes) -> dict[str, NDArray[Any]]:
    return from_blocks(iter(packed.split(b"\n", 1)))[0]
