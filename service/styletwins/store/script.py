"""Lua scripts as commands."""

import hashlib
from collections.abc import Sequence
from typing import ClassVar, Literal, TypeAlias

Argument: TypeAlias = bytes | str | int
Command: TypeAlias = tuple[Argument, ...]

# A full Redis refuses a `#!lua` script before it starts, unless it only reads or may free memory.
_SHEBANGS = {
    "reads": "#!lua flags=no-writes\n",
    "writes": "#!lua\n",
    "frees": "#!lua flags=allow-oom\n",
}
# Defines `now`: the server's time in milliseconds, as text.
NOW = """
local time = redis.call('TIME')
local now = time[1] .. string.format('%03d', math.floor(time[2] / 1000))
"""


class Script:
    """Every script is safe to run twice, since a reply can be lost after the script has run."""

    sources: ClassVar[dict[Argument, str]] = {}

    def __init__(self, effect: Literal["reads", "writes", "frees"], body: str) -> None:
        source = _SHEBANGS[effect] + body
        self._sha = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()
        self.sources[self._sha] = source

    def __call__(self, keys: Sequence[Argument], *arguments: Argument) -> Command:
        return ("EVALSHA", self._sha, len(keys), *keys, *arguments)

    @classmethod
    def in_full(cls, command: Command) -> Command:
        """The same call, for a server that has not seen the script."""
        return ("EVAL", cls.sources[command[1]], *command[2:])
