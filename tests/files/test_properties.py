import csv
import io
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.events import MAX_COUNT, Event, EventTable, Kind
from styletwins.domain.scales import parse_scale
from styletwins.files import source
from styletwins.files.cells import clean, clean_text, guard
from styletwins.files.events import read_events
from styletwins.files.exports import write_events, write_items, write_users
from styletwins.files.records import read_items, read_users
from tests.files.reading import events_in

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
extensions = st.sampled_from(["csv", "jsonl", "csv.gz"])


def joined(pieces, min_size=1, max_size=4):
    return st.lists(pieces, min_size=min_size, max_size=max_size).map("".join)


awkward = st.sampled_from(
    [
        *"'\"=+-@,;|>[]{}\\ 01é\u00a0\ufeff\u2028",
        *("::", "007", "1.0", "#N/A", "NA", "null", "Total", "e\u0301", "1.2E+15", "```", "id"),
    ]
)
ids = joined(awkward | st.characters(exclude_categories=["Cc", "Cs"]))
texts = joined(awkward | st.sampled_from("\r\n\t\0") | st.characters(exclude_categories=["Cs"]))
scalars = texts | st.booleans() | st.integers(-(2**62), 2**62) | st.floats(-1e30, 1e30)
attributes = st.dictionaries(ids, scalars | st.lists(scalars, max_size=2), min_size=1, max_size=3)
id_lists = st.lists(ids, min_size=1, max_size=3)
items = st.fixed_dictionaries(
    {"id": ids},
    optional={
        **dict.fromkeys(["title", "description", "url", "image"], texts),
        **dict.fromkeys(["categories", "tags", "aliases"], id_lists),
        **dict.fromkeys(["available", "deleted"], st.booleans()),
        "attributes": attributes,
        "group": ids,
    },
).filter(lambda item: item["id"] not in item.get("aliases", ()))
users = st.fixed_dictionaries(
    {"id": ids},
    optional={
        "attributes": attributes,
        "handle": ids,
        "discoverable": st.booleans(),
        "merged_ids": id_lists,
    },
)


@st.composite
def events(draw):
    user, item, kind = draw(ids), draw(ids), draw(st.just(Kind.RATING) | st.sampled_from(Kind))
    at = draw(st.integers(0, 1_700_000_000_000))
    if kind is not Kind.RATING:
        return Event(user, item, kind, at, times=draw(st.integers(1, MAX_COUNT)))
    scale = parse_scale(draw(st.sampled_from(["1..5", "0.5..5/0.5", "-2..2", "0..1/0.05"])))
    return Event(user, item, kind, at, scale, draw(st.integers(0, scale.levels - 1)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


def assert_holds_no_formula(path):
    if path.suffix == ".csv":
        with path.open(newline="", encoding="utf-8") as text:
            for cell in (cell for row in csv.reader(text) for cell in row):
                assert cell in ("-1", "-2") or not cell.lstrip().startswith(tuple("=+-@"))


@settings(seeded, max_examples=500)
@given(texts)
def test_guarded_text_is_cleaned_back(text):
    assert clean(guard(text)) == clean_text(guard(text)) == text


@seeded
@given(st.lists(events(), max_size=5), extensions)
def test_events_read_back_unchanged(folder, written, extension):
    write_events(path := folder / f"events.{extension}", [EventTable.of(written)])
    assert events_in(path)[0] == written
    assert_holds_no_formula(path)


@pytest.mark.parametrize(
    ("records", "write", "read"),
    [(items, write_items, read_items), (users, write_users, read_users)],
)
@seeded
@given(data=st.data(), extension=extensions)
def test_records_read_back_unchanged(folder, records, write, read, data, extension):
    written = data.draw(st.lists(records, max_size=3, unique_by=lambda record: record["id"]))
    write(path := folder / f"records.{extension}", written)
    read_back = read(path).whole()
    assert read_back == written
    for ours, theirs in zip(read_back, written, strict=True):  # since 1 == 1.0 == True
        assert repr(ours.get("attributes")) == repr(theirs.get("attributes"))
    assert_holds_no_formula(path)


@seeded
@given(
    st.lists(st.tuples(st.sampled_from(["4", "", "x"]), st.just("") | texts), max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([1, 25, 1 << 20]),
)
def test_each_row_is_used_or_rejected_at_its_line(folder, rows, separator, block_size):
    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(["user", "item", "rating", "review"])
    good, bad = [], []
    for number, (rating, review) in enumerate(rows):
        line = len(text.getvalue().encode().splitlines()) + 1
        good += [f"u{number}"] * (rating == "4")
        bad += [line] * (rating != "4")
        writer.writerow([f"u{number}", "i", rating, review])
    (path := folder / "rows.csv").write_bytes(text.getvalue().encode())
    with patch.object(source, "BLOCK_SIZE", block_size):
        read, report = events_in(path)
    assert [event.user for event in read] == good
    assert [reject.line for reject in report.first_rejects] == bad


STARTS = [
    "",
    "user,item,type,rating,scale,count,at\na,b,",
    "order;user;item;date;time\n1;a;b;",
    "id,title,sku,parent,tags,price,available,attributes,Option1 Name,Option1 Value\n1,",
    '{"id":1,"user":"a","item":"b","rating":4,"at":',
    '{"id":1,"user":"a","item":"b","tags":"x","aliases":',
]
debris = st.sampled_from(
    [
        *',,,;;\n\n\r"}',
        "4",
        "1e999",
        "nan",
        "1..5",
        "view",
        "1/2/2020",
        " 9:30",
        "[1]",
        "[{}]",
        "{}",
    ]
)


@pytest.mark.parametrize("read", [read_events, read_items, read_users])
@settings(seeded, max_examples=150)
@given(st.sampled_from(STARTS), joined(debris | awkward, 0, 20), st.binary(max_size=3))
def test_any_file_is_read_or_refused_at_once(folder, read, start, middle, end):
    (path := folder / "any").write_bytes((start + middle).encode() + end)
    try:
        file = read(path)
    except InvalidInputError as error:
        assert error.message.startswith(str(path))
        return
    file.whole()
    assert file.report.used + file.report.rejected == file.rows
