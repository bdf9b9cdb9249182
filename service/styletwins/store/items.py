"""Item rows, descriptions and scales. Rows are handed out in order and never reused."""

import secrets
from collections.abc import Iterator, Mapping, Sequence

import orjson

from styletwins.domain.errors import InvalidInputError, UnavailableError
from styletwins.domain.scales import MAX_SCALES, Scale
from styletwins.store.log import entries_after
from styletwins.store.script import Argument, Command, Script
from styletwins.store.store import FORMAT_VERSION, Store

_LOG_LENGTH = 2000
_ROWS_PER_READ = 2000

# KEYS: head, names, items, log. ARGV: format version, log length, then each script's own.
_PRELUDE = """
local function allocate(id)
  local row = redis.call('HINCRBY', KEYS[1], 'rows', 1) - 1
  redis.call('HSET', KEYS[2], id, row)
  return row
end
local function announce(rows)
  local id = redis.call('XADD', KEYS[4], 'MAXLEN', '~', ARGV[2], '*', 'r', table.concat(rows, ' '))
  redis.call('HSETNX', KEYS[1], 'format', ARGV[1])
  redis.call('HSET', KEYS[1], 'catalogue', id)
end
"""
# ARGV: pairs of id and description. An id that has a row is left alone.
_ADD = Script(
    "writes",
    _PRELUDE
    + """
local rows = {}
for i = 3, #ARGV, 2 do
  if redis.call('HEXISTS', KEYS[2], ARGV[i]) == 0 then
    rows[#rows + 1] = allocate(ARGV[i])
    redis.call('HSET', KEYS[3], rows[#rows], ARGV[i + 1])
  end
end
if #rows > 0 then announce(rows) end
""",
)
# ARGV: the expected `described` token, the new one, the change in the number of deleted
# items, then pairs of id and description.
_DESCRIBE = (
    _PRELUDE
    + """
if (redis.call('HGET', KEYS[1], 'described') or '') ~= ARGV[3] then return 0 end
local rows = {}
for i = 6, #ARGV, 2 do
  rows[#rows + 1] = redis.call('HGET', KEYS[2], ARGV[i]) or allocate(ARGV[i])
  redis.call('HSET', KEYS[3], rows[#rows], ARGV[i + 1])
end
redis.call('HSET', KEYS[1], 'described', ARGV[4])
redis.call('HINCRBY', KEYS[1], 'edits', #rows)
redis.call('HINCRBY', KEYS[1], 'deleted', ARGV[5])
announce(rows)
return 1
"""
)
_DESCRIBE_SCRIPTS = {False: Script("writes", _DESCRIBE), True: Script("frees", _DESCRIBE)}
# ARGV: the most scales allowed, then the scales. Adds all of them or none.
_ADD_SCALES = Script(
    "writes",
    _PRELUDE
    + """
local known = redis.call('HGET', KEYS[1], 'scales') or ' '
for i = 4, #ARGV do
  if not string.find(known, ' ' .. ARGV[i] .. ' ', 1, true) then known = known .. ARGV[i] .. ' ' end
end
if select(2, string.gsub(known, ' ', ' ')) - 1 > tonumber(ARGV[3]) then return 0 end
redis.call('HSET', KEYS[1], 'scales', known)
announce({})
return 1
""",
)
# ARGV: an entry of the log. From Redis 7.2 on, WAIT returns at once unless something was written.
_REWRITE = Script(
    "frees",
    """
redis.call('HSET', KEYS[1], 'format', redis.call('HGET', KEYS[1], 'format') or ARGV[1])
return #redis.call('XRANGE', KEYS[4], ARGV[3], ARGV[3])
""",
)


def add_items(store: Store, item_ids: Sequence[str]) -> None:
    """Give each id a row with an empty description, unless it has a row."""
    for start in range(0, len(item_ids), _ROWS_PER_READ):
        some = item_ids[start : start + _ROWS_PER_READ]
        pairs = (part for item_id in some for part in (item_id, orjson.dumps({"id": item_id})))
        store.write([_call(store, _ADD, *pairs)])


def describe_items(
    store: Store, documents: Mapping[str, bytes], expected: str, deletions: int
) -> bool:
    """Store all descriptions, or none if any was written since the token `expected` was read."""
    pairs = (part for pair in documents.items() for part in pair)
    script = _DESCRIBE_SCRIPTS[deletions == len(documents)]
    call = _call(store, script, expected, secrets.token_hex(8), deletions, *pairs)
    return bool(store.write([call])[0])


def add_scales(store: Store, scales: Sequence[Scale]) -> None:
    if not store.write([_call(store, _ADD_SCALES, MAX_SCALES, *map(str, scales))])[0]:
        raise InvalidInputError.of("scale", f"a store holds at most {MAX_SCALES} scales")


def await_replicas(store: Store, position: str) -> None:
    """Return once the replicas hold the catalogue up to this entry of its log."""
    replicas = store.wait_replicas or store.replicas_of(store.keys.head)
    if not store.run([_call(store, _REWRITE, position)], replicas)[0]:
        raise UnavailableError("the store was replaced during the write; resend it")


def changed_rows(store: Store, after: str, until: str) -> list[int] | None:
    """The rows changed between two entries of the log; None if it cannot tell."""
    entries = entries_after(store, store.keys.log, after, until) if after and until else None
    if entries is None:
        return None
    return sorted({int(row) for _, listed in entries for row in listed.split()})


def read_documents(
    store: Store, rows: Sequence[int]
) -> Iterator[tuple[Sequence[int], list[bytes | None]]]:
    for start in range(0, len(rows), _ROWS_PER_READ):
        some = rows[start : start + _ROWS_PER_READ]
        yield some, store.one(("HMGET", store.keys.items, *some))


def _call(store: Store, script: Script, *arguments: Argument) -> Command:
    keys = store.keys
    return script(
        [keys.head, keys.names, keys.items, keys.log], FORMAT_VERSION, _LOG_LENGTH, *arguments
    )
