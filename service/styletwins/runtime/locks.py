"""Private folders and file locks. The system frees a lock when its holders die, however they do."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from styletwins.domain.errors import StyleTwinsError


def private_folder(data: Path, name: str) -> Path:
    """Return the data folder's subfolder `name`, made so that no other user can enter it."""
    folder = data / name
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise StyleTwinsError(
            f"cannot use the data folder {data}: {error.strerror}; set STYLETWINS_DATA to another"
        ) from None
    return folder


@contextmanager
def scratch_folder(parent: str | None = None) -> Iterator[Path]:
    """A private temporary folder. Its lock keeps systemd from clearing it out as it ages."""
    with tempfile.TemporaryDirectory(prefix="styletwins-", dir=parent) as folder:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH)
            yield Path(folder)
        finally:
            os.close(descriptor)


def open_lock(path: Path) -> BinaryIO:
    return path.open("a+b", buffering=0)


def try_lock(file: BinaryIO) -> bool:
    """Lock `file` exclusively until it is closed, unless someone else holds it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def write_pid(file: BinaryIO, pid: int) -> None:
    file.truncate(0)
    file.write(b"%d" % pid)


def read_pid(file: BinaryIO) -> int | None:
    file.seek(0)
    text = file.read()
    return int(text) if text.isdigit() else None
