import gzip
from datetime import datetime

import openpyxl
import pytest

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.times import parse_time
from styletwins.files import source, table
from styletwins.files.events import read_events
from tests.files.reading import causes, events_in, events_of, items_in, ratings_in

PLAIN = "user,item,rating\n007,José,4.5\nNA,0042,3\n"
EXPECTED = [("007", "José", 4.5), ("NA", "0042", 3)]
JSON_ROWS = ['{"user":"007","item":"José","rating":4.5}', '{"rating":3,"item":"0042","user":"NA"}']
FORMS = {
    "plain": PLAIN,
    "windows line ends": PLAIN.replace("\n", "\r\n"),
    "old mac line ends": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": PLAIN.replace("4.5", '"4,5"'),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "spaces": PLAIN.replace(",", "  "),
    "padding": PLAIN.replace(",", " , "),
    "padded quotes": 'user, item, rating\n"007" , "José", 4.5\nNA, "0042" , 3\n',
    "other headers": PLAIN.replace("user,item,rating", "Customer ID,product_id,Stars (1-5)"),
    "title rows": "Ratings\nExported by,user\n\n" + PLAIN,
    "separator hint": "sep=;\n" + PLAIN.replace(",", ";"),
    "empty rows": PLAIN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "apostrophes for text": PLAIN.replace("00", "'00"),
    "no header": "007::José::4.5\nNA::0042::3\n",
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "utf-16 unmarked": PLAIN.encode("utf-16-le"),
    "western code page": PLAIN.encode("cp1252"),
    "gzip": gzip.compress(PLAIN.encode()),
    "json lines": "\n\n".join(JSON_ROWS),
    "json list": "[\n" + ",\n".join(JSON_ROWS) + "]",
    "request body": '{"events": [' + ",".join(JSON_ROWS) + "]}",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_ratings(file, form):
    path = file(FORMS[form])
    assert ratings_in(path) == EXPECTED
    assert events_in(path)[1].rejected == 0


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("Платье летнее", "cp1251"), ("夏のワンピース", "cp932"), ("Größe crème señor €", "cp1252")],
)
def test_code_pages(file, title, encoding):
    items, _ = items_in(file(f"id,title\n1,{title}\n".encode(encoding)))
    assert items == [{"id": "1", "title": title}]


def test_a_given_encoding_wins(file):
    items, _ = items_in(file("id,title\n1,łąka\n".encode("cp1250")), encoding="cp1250")
    assert items[0]["title"] == "łąka"


def test_an_accent_far_into_the_file_decides_the_encoding(file):
    content = "user,item,rating\n" + "someone,something,4\n" * 60_000 + "José,b,5\n"
    assert ratings_in(file(content.encode("cp1252")))[-1] == ("José", "b", 5)


def test_a_stray_byte_spoils_only_its_row(file):
    items, report = items_in(file("id,title\n1,été\n2,ça\n".encode() + b"3,\xe9\n"))
    assert [item["title"] for item in items] == ["été", "ça"]
    assert "encoding" in causes(report)[4]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Reviews")
    for row in (
        [],
        ["Reviews"],
        ["User", "Item", "Rating", "Date"],
        ["007", 12, 4.5, datetime(2020, 9, 1, 10)],
        ["b", 13, "#DIV/0!"],
        ["c", 12345678901234567890, 3],
    ):
        sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    (event,), report = events_in(path)
    assert (event.user, event.item, event.at) == ("007", "12", parse_time("2020-09-01T10:00Z"))
    assert "#DIV/0!" in causes(report)[5]
    assert "lost id" in causes(report)[6]
    with pytest.raises(InvalidInputError, match="no sheet 'Other'"):
        events_in(path, sheet="Other")


@pytest.mark.parametrize("block_size", [1, 30, 1 << 20])
def test_rejected_rows_have_their_true_lines(file, monkeypatch, block_size):
    monkeypatch.setattr(source, "BLOCK_SIZE", block_size)
    lines = [
        *("Reviews", "", "user,item,rating,text"),
        *('a,1,5,"two', 'lines"', ""),
        "b,,4,",
        'c,1,4,"never closed',
        "d,1,4,one,too many",
        'e,1,4,a 5" heel',
        "user,item,rating,text",
        'f,1,4,"Skinny" jeans',
        "Total,,17,",
    ]
    events, report = events_in(file("\n".join(lines)))
    assert [event.user for event in events] == ["a", "e", "f"]
    assert causes(report) == {
        7: "item: is blank",
        8: "has a quote that is never closed",
        9: "has 5 cells, not 4; is a separator left unquoted?",
        11: "repeats the header",
        13: "is a row of totals",
    }


def test_json_values_are_checked_as_the_api_checks_them(file):
    lines = [
        '{"user": 1, "item": " b ", "rating": 4}',
        '{"user": true, "item": "b", "rating": 4}',
        '{"user": 1.5, "item": "b", "rating": 4}',
        '{"user": "a", "item": "b", "rating": [4]}',
        '{"user": "a", "item":',
        "[1]",
        '{"user": "late", "item": "b", "type": "view", "count": 3}',
    ]
    events, report = events_in(file("\n".join(lines)))
    assert [(e.user, e.item, e.times) for e in events] == [("1", " b ", 1), ("late", "b", 3)]
    assert [*causes(report)] == [2, 3, 4, 5, 6]


def test_a_large_file_is_streamed_in_tables(file, monkeypatch):
    path = file("user,item,rating\n" + "".join(f"{i % 7},{i},{i % 5 + 1}\n" for i in range(300)))
    expected, _ = events_in(path)
    monkeypatch.setattr(source, "BLOCK_SIZE", 200)
    monkeypatch.setattr(table, "_CACHE_BYTES", 0)
    tables = list(read_events(path).tables(100))
    assert len(tables) == 3
    assert [event for part in tables for event in events_of(part)] == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("who,what,how\na,b,c\n", "no user column among 'who', 'what', 'how'.*--map user="),
        ("user,item\na,b\n", "--type"),
        ("user,item,rating,Rating\na,b,1,2\n", "two columns named"),
        (gzip.compress(PLAIN.encode() * 99, mtime=0)[:-20], "cannot be read"),
        (b"PK\x03\x04 and no more", "workbook"),
        ('[{"user": "a",\n"item"}]', "line 2: is not JSON"),
    ],
)
def test_a_problem_with_the_whole_file_is_raised_before_any_event(file, content, message):
    with pytest.raises(InvalidInputError, match=rf"data\.csv: .*{message}"):
        read_events(file(content))


def test_columns_can_be_named(file):
    path = file("Report\nwho,Email,what,rating\nx,a@example.com,b,4\n")
    mapping = {"user": "email", "item": "what"}
    assert ratings_in(path, mapping=mapping) == [("a@example.com", "b", 4)]
    with pytest.raises(InvalidInputError, match="no column 'Mail'"):
        ratings_in(path, mapping={"user": "Mail"})
    with pytest.raises(InvalidInputError, match="'buyer' is not one of user, item"):
        ratings_in(path, mapping={"buyer": "who"})


@pytest.mark.parametrize("header", ["", "item;note;user;rating\n"])
def test_columns_can_be_given_in_order(file, header):
    path = file(f"{header}b;x;a;4\n")
    assert ratings_in(path, columns=("item", "-", "user", "rating")) == [("a", "b", 4)]
