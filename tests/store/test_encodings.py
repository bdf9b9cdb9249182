from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from redis.crc import key_slot

from styletwins.domain.events import EVENT, MAX_COUNT
from styletwins.store.arrays import from_blocks, from_bytes, to_blocks, to_bytes
from styletwins.store.keys import Keys, digest_of
from styletwins.store.packing import pack, records_of, unpack

times, rows = st.integers(0, 2**44), st.integers(0, 2**31 - 1)
zero, one = st.just(0), st.just(1)
ratings = st.tuples(times, rows, one, zero, st.integers(0, 63), st.integers(0, 20))
signals = st.tuples(times, rows, st.integers(1, MAX_COUNT), st.integers(1, 6), zero, zero)


@given(st.lists(ratings | signals))
def test_events_unpack_as_they_were_packed(records):
    events = np.array(records, EVENT)
    assert unpack(pack(events)).tolist() == records
    fields = ["at", "item", "kind"]
    assert records_of(pack(events))[fields].tolist() == events[fields].tolist()
    assert records_of(pack(events))[::-1].tobytes() == pack(events[::-1])


def test_arrays_cross_block_borders_unchanged():
    rng = np.random.default_rng(0)
    arrays = {
        "odd": np.arange(3, dtype=np.uint8),
        "table": rng.normal(size=(70_001, 5)).astype(np.float16).astype(np.float32),
        "none": np.empty((0, 4), np.int64),
        "single": np.array(2.5),
        "long": rng.integers(2**60, size=50_000),
    }
    read, meta = from_blocks(to_blocks(arrays, {"items": 3}, halved=["table"]))
    assert meta == {"items": 3}
    for copy in (read, from_bytes(to_bytes(arrays))):
        for name, array in arrays.items():
            np.testing.assert_array_equal(copy[name], array, strict=True)


def test_users_spread_evenly_over_three_primaries():
    keys = Keys("any")
    slots = [key_slot(keys.user(digest_of(str(n))).encode()) for n in range(30_000)]
    assert max(Counter(slot * 3 // 16384 for slot in slots).values()) < 10_600
