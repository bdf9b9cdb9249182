import numpy as np
import pytest

from styletwins.model.arrays import unit_rows
from styletwins.recommender.twins import DISCOVERABLE, HAS_HANDLE, TwinIndex, index_twins

PUBLIC = DISCOVERABLE | HAS_HANDLE
EAST = np.array([1, 0], np.float32)


def digest(user):
    return user.to_bytes(16, "little")


def twin_index(vectors, flags):
    vectors = np.array(vectors, np.float32)
    vectors.flags.writeable = False
    names = np.frombuffer(b"".join(map(digest, range(len(vectors)))), np.uint8).reshape(-1, 16)
    return TwinIndex(vectors, names, np.array(flags, np.uint8), index_twins(vectors))


def update(index, users, vectors, flags):
    index.update([*map(digest, users)], np.array(vectors, np.float32), np.array(flags, np.uint8))


def nearest(index, vector=EAST, k=10, need_flags=DISCOVERABLE):
    names, similarities = index.nearest(vector, k, need_flags)
    assert len(names) == len(similarities)
    assert (np.diff(similarities) <= 0).all()
    return [int.from_bytes(name, "little") for name in names]


@pytest.fixture
def index():
    vectors = [[0.5, 0], [1, 0], [0.5, 0.5], [0, 0], [0.9, 0], [-1, 0]]
    return twin_index(vectors, [PUBLIC, DISCOVERABLE, PUBLIC, PUBLIC, HAS_HANDLE, DISCOVERABLE])


def test_best_first_without_hidden_users_or_those_with_no_signal(index):
    assert nearest(index) == [1, 0, 2, 5]
    assert nearest(index, need_flags=PUBLIC) == [0, 2]
    names, similarities = index.nearest(EAST, 2, DISCOVERABLE)
    assert (names, similarities.tolist()) == ([digest(1), digest(0)], [1, 0.5])


def test_a_user_with_no_signal_has_no_twins(index):
    assert nearest(index, np.zeros(2, np.float32)) == []


def test_updates_add_replace_and_remove(index):
    update(index, [9, 1, 0, 77], [[0.8, 0], [0.1, 0], [1, 0], [1, 0]], [PUBLIC, PUBLIC, 0, 0])
    assert nearest(index) == [9, 2, 1, 5]
    update(index, [9, 1, 0], [[0.8, 0], [0, 0], [1, 0]], [0, PUBLIC, DISCOVERABLE])
    assert nearest(index) == [0, 2, 5]
    assert nearest(index, need_flags=PUBLIC) == [2]


def test_an_update_spares_a_user_whose_digest_is_only_alike(index):
    update(index, [1 << 64], [[0.1, 0]], [PUBLIC])
    assert nearest(index) == [1, 0, 2, 1 << 64, 5]


def test_an_empty_index_grows_one_user_at_a_time():
    index = twin_index(np.empty((0, 2)), [])
    update(index, [], [], [])
    assert nearest(index) == []
    for user in range(40):
        update(index, [user], [[user / 40, 1]], [PUBLIC])
    assert nearest(index, k=99) == list(range(39, -1, -1))


def test_many_users_are_searched_through_an_index_and_still_follow_updates():
    random = np.random.default_rng(0)
    vectors = unit_rows(random.standard_normal((50_000, 16), np.float32) / np.arange(1, 17))
    vectors = (vectors * random.uniform(0.3, 1, (len(vectors), 1))).astype(np.float32)
    flags = np.where(np.arange(len(vectors)) % 500, DISCOVERABLE, PUBLIC)
    index = twin_index(vectors, flags)
    assert index._search
    hits = [np.isin(np.argsort(-vectors @ v)[:10], nearest(index, v)) for v in vectors[:50]]
    assert np.mean(hits) >= 0.97
    assert sorted(nearest(index, vectors[0], 1000, PUBLIC)) == list(range(0, len(vectors), 500))

    first, *rest = nearest(index, vectors[0])
    update(index, [first, 99_999], [vectors[first], 9 * vectors[0]], [0, PUBLIC])
    assert nearest(index, vectors[0]) == [99_999, *rest]
