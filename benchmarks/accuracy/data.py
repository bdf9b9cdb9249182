"""Data sets named on the command line."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from styletwins.cli.evaluate_command import read_dataset
from styletwins.recommender.dataset import Dataset


@dataclass(frozen=True)
class Source:
    name: str
    paths: tuple[Path, ...]  # events, then optionally items, then users

    @classmethod
    def parse(cls, text: str) -> "Source":
        """Read NAME=EVENTS[,ITEMS[,USERS]]."""
        name, _, listed = text.partition("=")
        paths = tuple(map(Path, listed.split(",")))
        if len(paths) > 3 or not all(path.is_file() for path in paths):
            raise ValueError(f"{text} is not NAME=EVENTS[,ITEMS[,USERS]] with existing files")
        return cls(name, paths)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(path.read_bytes() for path in self.paths)).hexdigest()[:12]

    @cached_property
    def dataset(self) -> Dataset:
        return read_dataset(*self.paths)
