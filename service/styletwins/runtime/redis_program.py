"""Finding a Redis or Valkey server to run: on PATH, or else from conda-forge."""

import fcntl
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import platformdirs

from styletwins.domain.errors import StyleTwinsError
from styletwins.runtime.locks import open_lock

OLDEST_VERSION = (7, 0)
CONDA_MAJOR = 8
_REMEDY = "install redis-server 7.0 or newer, or set STYLETWINS_REDIS_URL"


class Release(NamedTuple):
    name: str  # "redis" or "valkey"
    version: tuple[int, ...]

    def reads_files_of(self, writer: "Release") -> bool:
        return self.name == writer.name and self.version[:2] >= writer.version[:2]

    def __str__(self) -> str:
        return f"{self.name} {'.'.join(map(str, self.version))}"


class Program(NamedTuple):
    path: str
    release: Release


def find_program(writer: Release | None = None) -> Program:
    """Return a server, one that can read the files of `writer` if that is given."""
    for program in _candidates(writer):
        release = program.release
        if release.version >= OLDEST_VERSION and release.reads_files_of(writer or release):
            return program
    if writer:
        raise StyleTwinsError(
            f"the data folder was written by {writer}, whose files other servers may misread; "
            f"put that or a newer {writer.name}-server on PATH"
        )
    raise StyleTwinsError(f"found no Redis that runs on this machine; {_REMEDY}")


def program_for(folder: Path) -> Program:
    """Return a server that can read `folder`, and record it there as the folder's writer."""
    record = folder / "server.json"
    writer = None
    if record.exists():
        recorded = json.loads(record.read_bytes())
        writer = Release(recorded["name"], tuple(recorded["version"]))
    program = find_program(writer)
    if program.release != writer:
        draft = record.with_suffix(".new")
        draft.write_text(json.dumps(program.release._asdict()))
        draft.replace(record)
    return program


def _candidates(writer: Release | None) -> Iterator[Program]:
    for name in ("redis-server", "valkey-server"):
        if path := shutil.which(name):
            yield from _identify(Path(path).absolute())
    if writer is None or (writer.name == "redis" and writer.version[0] <= CONDA_MAJOR):
        yield from _identify(_from_conda())


def _identify(path: Path) -> Iterator[Program]:
    """Ask the program what it is: Valkey is also installed under the name redis-server."""
    banner = subprocess.run([path, "--version"], capture_output=True, text=True).stdout
    if version := re.search(r"v=(\d+)\.(\d+)\.(\d+)", banner):
        name = "redis" if banner.startswith("Redis") else "valkey"
        yield Program(str(path), Release(name, tuple(map(int, version.groups()))))


def _from_conda() -> Path:
    cache = platformdirs.user_cache_path("styletwins", ensure_exists=True)
    prefix = cache / f"redis-{CONDA_MAJOR}"
    complete = prefix / "complete"
    with open_lock(cache / "install.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"Installing Redis from conda-forge into {prefix} (once)", file=sys.stderr)
            _install(prefix)
            complete.touch()
    return prefix / "bin" / "redis-server"


def _install(prefix: Path) -> None:
    # Imported here because they are slow to load and needed once on a machine.
    import asyncio

    import rattler

    async def solve_and_install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"redis-server {CONDA_MAJOR}.*"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, show_progress=False)

    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors share no base class
        cause = " ".join(str(error).split())
        raise StyleTwinsError(f"could not install Redis ({cause}); {_REMEDY}") from None
