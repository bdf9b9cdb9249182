"""Following a stream whose entries must all be applied, in order.

Entry ids come from the server's clock, so an id that a flush or a restore removed never returns.
A follower that cannot find its own last entry therefore knows that it must start again.
"""

from styletwins.store.script import Script
from styletwins.store.store import Store

_PAGE = 100
_READ = Script("reads", "return redis.call('XRANGE', KEYS[1], ARGV[1], ARGV[2], 'COUNT', ARGV[3])")


def entries_after(
    store: Store, key: str, position: str, until: str
) -> list[tuple[str, bytes]] | None:
    """Return the (id, value) entries after `position` up to `until`; None if it is gone."""
    entries: list[tuple[str, bytes]] = []
    while True:
        reply = store.one(_READ([key], position or "-", until, _PAGE))
        page = [(entry_id.decode(), fields[1]) for entry_id, fields in reply]
        if position and (not page or page[0][0] != position):
            return None
        entries += page[1:] if position else page
        if len(page) < _PAGE:
            return entries
        position = page[-1][0]
