import gzip
import stat
import threading
from contextlib import closing
from itertools import count

import pytest

from styletwins.demo.loading import load_shop
from styletwins.demo.shop import generate_shop
from styletwins.domain.errors import StyleTwinsError
from styletwins.domain.events import Event, EventTable, Kind
from styletwins.engine.bulk import export_events, export_items, export_users, import_events
from styletwins.engine.keys import stored_keys
from styletwins.engine.mailing import every_list
from styletwins.engine.status import read_status
from styletwins.engine.training import train_now
from styletwins.runtime.backup import back_up
from styletwins.runtime.backup_file import Record, read_records, write_records
from styletwins.runtime.restore import restore
from styletwins.store.store import Store
from tests.support.redis_servers import RedisCluster, RedisServer


@pytest.fixture(scope="module")
def server():
    with RedisServer() as server:
        yield server


@pytest.fixture(scope="module")
def original(server):
    with closing(Store.connect(server.url, "original")) as store:
        load_shop(store, generate_shop(n_items=60, n_users=80))
        train_now(store)
        stored_keys(store)
        yield store


@pytest.fixture(scope="module")
def backup(original, tmp_path_factory):
    path = tmp_path_factory.mktemp("backups") / "shop.backup"
    back_up(original, path)
    return path


@pytest.fixture
def other(server, request):
    with closing(Store.connect(server.url, f"other-{id(request)}")) as store:
        yield store
    for key in server.client.keys("other-*"):
        server.client.delete(key)


def pairs_in(store):
    return sorted(
        (table.user_ids[owner], table.item_ids[event["item"]], event["kind"], event["at"])
        for table in export_events(store)
        for owner, event in zip(table.owners, table.events, strict=True)
    )


def contents(store):
    lists = dict(every_list(store, "recommendations", 5))
    records = list(export_items(store)), list(export_users(store))
    return pairs_in(store), records, lists, stored_keys(store), read_status(store)["model"]


def add_purchase(store, user, item):
    import_events(store, EventTable.of([Event(user, item, Kind.PURCHASE, 1)]), lambda _: None)


def test_a_backup_moves_to_a_cluster_and_back(original, backup, other, tmp_path):
    with RedisCluster() as cluster, closing(Store.connect(cluster.url)) as clustered:
        restore(clustered, backup, replace=False)
        assert contents(clustered) == contents(original)
        back_up(clustered, tmp_path / "second")
    restore(other, tmp_path / "second", replace=False)
    assert contents(other) == contents(original)


def test_a_backup_is_private(backup):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600


def test_data_is_replaced_only_on_request(original, backup, other):
    add_purchase(other, "ann", "coat")
    with pytest.raises(StyleTwinsError, match="--replace"):
        restore(other, backup, replace=False)
    assert len(pairs_in(other)) == 1
    restore(other, backup, replace=True)
    assert contents(other) == contents(original)


def cut_short(backup, path):
    path.write_bytes(backup.read_bytes()[:-20])


def of_a_newer_format(backup, path):
    path.write_bytes(gzip.compress(b"StyleTwins backup, store format 999\n"))


def of_another_server(backup, path):
    write_records(path, (Record(key, field, b"?") for key, field, _ in read_records(backup)))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (cut_short, "damaged"),
        (lambda _, path: path.write_text("user,item\n"), "not a StyleTwins backup"),
        (of_a_newer_format, "format version 999"),
        (of_another_server, "this Redis refuses"),
    ],
)
def test_an_unusable_file_changes_nothing(backup, other, tmp_path, make, message):
    add_purchase(other, "ann", "coat")
    make(backup, tmp_path / "file")
    with pytest.raises(StyleTwinsError, match=message):
        restore(other, tmp_path / "file", replace=True)
    assert len(pairs_in(other)) == 1


def test_a_failed_backup_keeps_the_earlier_file(tmp_path):
    def failing():
        yield Record(b"key", b"", b"value")
        raise StyleTwinsError("Redis is out of reach")

    (tmp_path / "backup").write_text("earlier")
    with pytest.raises(StyleTwinsError):
        write_records(tmp_path / "backup", failing())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_backup_taken_under_writes_is_consistent(other, tmp_path):
    """Every write brings a new user and a new item, the worst case for a copy made in steps."""
    written, done = [], threading.Event()

    def write():
        for number in count():
            add_purchase(other, f"user-{number}", f"item-{number}")
            written.append(number)
            if done.is_set():
                return

    writer = threading.Thread(target=write)
    writer.start()
    try:
        while len(written) < 100 and writer.is_alive():
            done.wait(0.01)
        before = len(written)
        back_up(other, tmp_path / "backup")
    finally:
        done.set()
        writer.join()
    restore(other, tmp_path / "backup", replace=True)
    pairs = [(user, item) for user, item, *_ in pairs_in(other)]
    assert {(f"user-{n}", f"item-{n}") for n in range(before)} <= set(pairs)
    assert all(user.replace("user", "item") == item for user, item in pairs)
    status = read_status(other)
    assert status["users"] == status["events"] == len(pairs) >= 100
