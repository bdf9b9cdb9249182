"""Filling a store from a backup."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from styletwins.domain.errors import StyleTwinsError
from styletwins.engine.training import WORKER
from styletwins.runtime.backup import scan_keys
from styletwins.runtime.backup_file import read_records
from styletwins.store.feed import read_totals
from styletwins.store.head import close_for_restore, read_head
from styletwins.store.lease import Lease
from styletwins.store.script import Command, Script
from styletwins.store.store import Store

_COMMANDS_PER_TRIP = 200
# For the writes that were under way when the store was closed.
_SETTLING_SECONDS = 0.3
_TRY_RESTORE = Script(
    "frees",
    """
local accepted = not redis.pcall('RESTORE', KEYS[1], 0, ARGV[1], 'REPLACE').err
redis.call('DEL', KEYS[1])
return accepted
""",
)


def restore(store: Store, path: Path, replace: bool) -> None:
    """Make the store a copy of the backup. Nothing is changed until the file has proved usable."""
    prefix, head = f"{store.keys.prefix}:".encode(), store.keys.head.encode()
    heads = [record.value for record in read_records(path) if prefix + record.key == head]
    if not heads:
        raise StyleTwinsError(f"{path} is not a complete StyleTwins backup")
    if not store.one(_TRY_RESTORE([head + b"-trial"], heads[0])):
        raise StyleTwinsError(
            f"this Redis refuses the contents of {path}; restore it to the kind of server that it "
            "came from, in the same or a newer version"
        )
    if not replace and (read_totals(store).users or read_head(store).rows):
        raise StyleTwinsError("the store is not empty; --replace discards what it holds")
    commands: Iterator[Command] = (
        ("HSET", prefix + key, field, value)
        if field
        else ("RESTORE", prefix + key, 0, value, "REPLACE")
        for key, field, value in read_records(path)
        if prefix + key != head
    )
    # The ticket keeps a worker from training on a store that is half restored.
    ticket = Lease(store, store.keys.ticket)
    while not ticket.take(displacing=WORKER):
        time.sleep(0.2)
    with ticket.kept():
        close_for_restore(store)
        time.sleep(_SETTLING_SECONDS)
        spared = (ticket.key, store.keys.head)
        _run_all(store, (("UNLINK", key) for key in scan_keys(store) if key not in spared))
        _run_all(store, commands)
        # Last, since this opens the store again.
        store.one(("RESTORE", head, 0, heads[0], "REPLACE"))


def _run_all(store: Store, commands: Iterable[Command]) -> None:
    remaining = iter(commands)
    while batch := list(islice(remaining, _COMMANDS_PER_TRIP)):
        store.run(batch)
