import csv
import json
import os
import pty
import subprocess
from contextlib import closing, suppress

import pytest
from click.testing import CliRunner

from styletwins.cli.main import main
from styletwins.store.head import read_head
from styletwins.store.store import Store
from tests.support.processes import environment
from tests.support.redis_servers import RedisServer
from tests.support.service import STYLETWINS

ITEMS = [
    {
        "id": "007",
        "title": '=HYPERLINK("x")',
        "description": "two\r\nlines",
        "tags": ["a|b", "c, d"],
        "attributes": {"price": 59.0, "code": "59", "sizes": ["S", 38], "wool": True},
        "aliases": ["sku-1"],
        "group": "g",
    },
    {"id": " padded ", "available": False},
    {"id": "gone", "deleted": True},
]
USERS = [
    {"id": "@ann", "attributes": {"zip": "01234"}, "handle": "ann", "merged_ids": ["guest"]},
    {"id": "bo", "discoverable": False},
]
EVENTS = [
    {"user": "@ann", "item": "007", "type": "rating", "rating": 4.5, "scale": "0.5..5/0.5"},
    {"user": "@ann", "item": "gone", "type": "rating", "rating": -1, "scale": "-2..2"},
    {
        "user": "bo",
        "item": " padded ",
        "type": "view",
        "count": 7,
        "at": "2020-09-01T10:00:00.250Z",
    },
]
STORE = {"items": ITEMS, "users": USERS, "events": EVENTS}


@pytest.fixture(scope="module")
def server():
    with RedisServer() as server:
        yield server


class Shell:
    """Commands on an empty store, with files in a folder of their own."""

    def __init__(self, server, folder):
        self.server, self.folder = server, folder
        server.client.flushall()

    def run(self, *arguments, status=0):
        settings = {"STYLETWINS_REDIS_URL": self.server.url, "STYLETWINS_DATA": str(self.folder)}
        result = CliRunner().invoke(
            main, list(map(str, arguments)), env=settings, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result.output

    def load(self, what, content, *options, status=0):
        if not isinstance(content, str):
            content = "\n".join(map(json.dumps, content))
        (path := self.folder / "input").write_text(content, encoding="utf-8")
        return self.run("import", what, path, *options, status=status)

    def stored(self, what):
        self.run("export", what, path := self.folder / "stored.jsonl")
        records = map(json.loads, path.read_bytes().splitlines())
        return sorted(records, key=lambda r: [r.get(name, "") for name in ("id", "user", "item")])

    def available(self):
        return {item["id"] for item in self.stored("items") if item.get("available", True)}


@pytest.fixture
def shell(server, tmp_path):
    return Shell(server, tmp_path)


@pytest.mark.parametrize("extension", ["jsonl", "csv", "csv.gz"])
def test_export_then_import_restores_everything(shell, extension):
    for what, records in STORE.items():
        shell.load(what, records)
    for what in STORE:
        shell.run("export", what, shell.folder / f"{what}.{extension}")
    shell.server.client.flushall()
    for what in STORE:
        shell.run("import", what, shell.folder / f"{what}.{extension}")
    assert shell.stored("items") == sorted(ITEMS, key=lambda item: item["id"])
    assert shell.stored("users") == USERS
    assert shell.stored("events") == EVENTS


def test_import_says_what_it_found_and_asks_for_a_training(shell):
    output = shell.load("events", "Customer;SKU;Stars\na;1;4,5\nb;1;\n")
    assert "user = 'Customer', item = 'SKU', rating = 'Stars'" in output
    assert "scale: 0.5..5/0.5" in output
    assert "Imported 1 event; rejected 1 row" in output
    assert "line 3: rating: is blank" in output
    assert [user["id"] for user in shell.stored("users")] == ["a"]
    with closing(Store.connect(shell.server.url)) as store:
        assert read_head(store).wanted


def test_importing_twice_changes_nothing(shell):
    shell.load("events", "user,item,rating,at\na,1,4,\na,2,5,2999-01-01\na,3,1,2020-01-01\n")
    first = shell.stored("events")
    shell.run("import", "events", shell.folder / "input")
    assert len(first) == 3
    assert shell.stored("events") == first


def test_the_options_reach_the_reader(shell):
    shell.load("events", "1|a|4|01/02/2020\n", "--columns", "item,user,rating,at",
               "--scale", "0..10", "--dates", "day-first")  # fmt: skip
    shell.load("events", "Who,What\nb,2\n", "--map", "user=Who", "--map", "item=What",
               "--type", "cart")  # fmt: skip
    rated, carted = shell.stored("events")
    assert (rated["user"], rated["scale"], rated["at"]) == ("a", "0..10", "2020-02-01T00:00:00Z")
    assert carted == {"user": "b", "item": "2", "type": "cart"}


def test_a_dry_run_and_a_problem_with_the_file_store_nothing(shell):
    assert "would import 1 event." in shell.load("events", "user,item,rating\na,1,4\n", "--dry-run")
    dated = "user,item,rating,at\na,1,4,2020-01-01\na,2,4,01/02/2020\n"
    assert "line 3: '01/02/2020'" in shell.load("events", dated, status=1)
    assert shell.server.client.dbsize() == 0


def test_every_rejected_row_is_saved_and_can_be_mended(shell):
    rows = "".join(f"{i},=T{i},perhaps\n" for i in range(15))
    rejects = shell.folder / "rejects.csv"
    output = shell.load("items", f"id,title,available\n{rows}", "--rejects", rejects, status=1)
    assert "and 5 more" in output
    saved = list(csv.DictReader(rejects.read_text().splitlines()))
    assert [row["line"] for row in saved] == [str(line) for line in range(2, 17)]
    assert saved[0]["title"] == "'=T0"
    shell.load("items", rejects.read_text().replace('"perhaps"', "yes"))
    assert shell.stored("items")[0] == {"id": "0", "title": "=T0"}


def test_rejects_never_replace_the_input(shell):
    shell.load("items", "id\n1\n", "--rejects", shell.folder / "input", status=2)
    assert (shell.folder / "input").read_text() == "id\n1\n"


def test_what_the_store_refuses_is_reported_by_line(shell):
    output = shell.load("items", "id,sku\n1,S\n2,S\n")
    assert "Imported 1 item; rejected 1 row" in output
    assert "line 3: " in output


def test_sync_hides_absent_items_but_not_rejected_ones(shell):
    shell.load("items", "id\n1\n2\n3\n")
    assert "made unavailable: 1" in shell.load("items", "id,available\n1,y\n2,perhaps\n", "--sync")
    assert shell.available() == {"1", "2"}


@pytest.mark.parametrize("content", ["id,title\n", "id,title\n1,A\n2,B,too many\n"])
def test_sync_hides_nothing_on_a_doubtful_file(shell, content):
    shell.load("items", "id\n1\n2\n3\n")
    assert "made no item unavailable" in shell.load("items", content, "--sync", status=1)
    assert shell.available() == {"1", "2", "3"}


def test_patch_keeps_what_the_file_lacks(shell):
    shell.load("items", "id,title,brand,price\n1,Hat,Acme,9\n")
    shell.load("items", "id,price\n1,7\n2,3\n", "--patch")
    assert shell.stored("items") == [
        {"id": "1", "title": "Hat", "attributes": {"brand": "Acme", "price": 7}},
        {"id": "2", "attributes": {"price": 3}},
    ]


def test_every_user_s_list_is_exported(shell):
    shell.load("items", "id,title\n1,Hat\n2,Belt\n3,Scarf\n")
    shell.load("events", "user,item,rating\na,1,5\nb,1,4\nb,2,5\n")
    lists = {}
    shell.run("export", "recommendations", path := shell.folder / "mail.csv", "-n", 5)
    for row in csv.DictReader(path.read_text().splitlines()):
        lists.setdefault(row["user"], set()).add(row["title"])
    assert lists == {"a": {"Belt", "Scarf"}, "b": {"Scarf"}}


def test_a_terminal_gets_a_progress_bar(shell):
    assert "Reading" not in shell.load("items", "id\n1\n")
    screen, terminal = pty.openpty()
    command = [*STYLETWINS, "import", "items", shell.folder / "input", "--dry-run"]
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env=environment() | {"TERM": "xterm"}):
        os.close(terminal)
        with suppress(OSError):  # Linux's way to say that the other end has closed
            while part := os.read(screen, 4096):
                shown += part
    os.close(screen)
    assert b"Reading" in shown


def test_an_import_counts_what_the_store_did_not_know(shell):
    assert "did not know" not in shell.load("items", "handle,sku\ndress,D-S\n")
    events = "user,item,rating\nann,D-S,5\nann,812345,4\n"
    assert "items that the store did not know: 1" in shell.load("events", events)
    assert "did not know" not in shell.load("events", events)
    assert "users that the store did not know: 1" in shell.load("users", "id,age\nann,3\n70,4\n")
