import csv
import json

import pytest

from styletwins.domain.errors import StyleTwinsError, UnavailableError
from styletwins.domain.events import Event, EventTable, Kind
from styletwins.files.exports import write_events, write_items, write_lists, write_users
from styletwins.files.records import read_items, read_users
from tests.files.reading import events_in

LISTS = [("=a", [{"item": "1", "score": -0.5, "title": "@Hat"}, {"item": "2", "score": -1.0}])]


def test_a_failed_export_leaves_the_old_file(file, tmp_path):
    def failing():
        yield {"id": "1"}
        raise UnavailableError("gone")

    path = file("good")
    with pytest.raises(UnavailableError):
        write_items(path, failing())
    assert path.read_text() == "good"
    assert list(tmp_path.iterdir()) == [path]


def test_an_export_keeps_the_old_file_s_permissions(file):
    path = file("old")
    path.chmod(0o600)
    write_users(path, [{"id": "a"}])
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("name", "message"), [("a.xlsx", "must end in"), ("no/a.csv", "written")])
def test_a_path_that_will_not_do(tmp_path, name, message):
    with pytest.raises(StyleTwinsError, match=message):
        write_items(tmp_path / name, [])


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.jsonl.gz"])
def test_an_export_of_nothing_reads_back(tmp_path, name):
    path = tmp_path / name
    write_events(path, [])
    assert events_in(path)[0] == []
    write_items(path, [])
    assert read_items(path).whole() == []
    write_users(path, [])
    assert read_users(path).whole() == []


def test_events_are_written_as_the_api_takes_them(tmp_path):
    table = EventTable.of(
        [Event("a", "b", Kind.VIEW, 1500, times=3), Event("a", "c", Kind.CART, 0)]
    )
    assert write_events(path := tmp_path / "a.jsonl", [table]) == 2
    assert [json.loads(line) for line in path.read_text().splitlines()] == [
        {"user": "a", "item": "b", "type": "view", "count": 3, "at": "1970-01-01T00:00:01.500Z"},
        {"user": "a", "item": "c", "type": "cart"},
    ]


def test_lists_for_a_mailing(tmp_path):
    write_lists(path := tmp_path / "a.jsonl", LISTS)
    assert json.loads(path.read_text()) == {"user": "=a", "items": LISTS[0][1]}
    write_lists(path := tmp_path / "a.csv", LISTS)
    assert list(csv.reader(path.read_text().splitlines())) == [
        ["user", "rank", "item", "score", "title", "url", "image"],
        ["'=a", "1", "1", "-0.5", "'@Hat", "", ""],
        ["'=a", "2", "2", "-1.0", "", "", ""],
    ]
