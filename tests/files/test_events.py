import os

import pytest

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.events import Kind
from styletwins.domain.scales import parse_scale
from styletwins.domain.times import UNKNOWN_TIME, format_time
from styletwins.files import source
from styletwins.files.events import read_events
from tests.files.reading import causes, events_in, ratings_in


def rated(ratings):
    return "user,item,rating\n" + "".join(f"u,{i},{r}\n" for i, r in enumerate(ratings))


def dated(*times):
    return "user;item;rating;date\n" + "".join(f"u;{i};4;{at}\n" for i, at in enumerate(times))


@pytest.mark.parametrize(
    ("ratings", "scale", "rejected"),
    [
        ([4, 5], "1..5", 0),
        ([1], "1..5", 0),
        ([2, 4] * 20, "1..5", 0),
        ([4, 5] * 500 + [0.5], "0.5..5/0.5", 0),
        ([7, 8, 10] * 500 + [0], "0..10", 0),
        ([3, 7, 10], "1..10", 0),
        ([6, 8, 10], "2..10/2", 0),
        ([0, 1], "0..1", 0),
        ([1] * 30, "0..1", 0),
        ([-1, 1], "-1..1", 0),
        ([1, 4, 6, 7] * 10, "1..7", 0),
        ([20, 80, 100], "20..100/20", 0),
        ([1, 3, 5] * 20 + [6], "1..5", 1),
        ([1, 3, 5] * 20 + [55, -1, 4.3], "1..5", 3),
        ([1, 3, 5, 99], "1..5", 1),
        ([4, 5, 3, -1], "1..5", 1),
    ],
)
def test_the_scale_is_found(file, ratings, scale, rejected):
    events, report = events_in(file(rated(ratings)))
    assert {str(event.scale) for event in events} == {scale}
    assert report.rejected == rejected
    assert any(line.startswith(f"scale: {scale} ") for line in report.found)


def test_the_scale_comes_from_the_whole_file(file, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_SIZE", 50)
    events, _ = events_in(file(rated([3] * 40 + [9] * 40)))
    assert str(events[0].scale) == "1..10"


def test_ratings_on_no_usual_scale_need_the_option(file):
    path = file(rated([150, 300, 450]))
    with pytest.raises(InvalidInputError, match=r"from 150 to 450.*--scale"):
        read_events(path)
    events, report = events_in(path, scale=parse_scale("0..300/150"))
    assert [event.level for event in events] == [1, 2]
    assert causes(report) == {4: "rating: 450 is not on the scale 0..300/150"}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("1600682400", "2020-09-21T10:00:00Z"),
        ("1600682400.25", "2020-09-21T10:00:00.250Z"),
        ("1600682400250", "2020-09-21T10:00:00.250Z"),
        ("1600682400250000", "2020-09-21T10:00:00.250Z"),
        (" 1600682400 ", "2020-09-21T10:00:00Z"),
        ("2020-09-21", "2020-09-21T00:00:00Z"),
        ("20200921", "2020-09-21T00:00:00Z"),
        ("20200921101112", "2020-09-21T10:11:12Z"),
        ("44095.5", "2020-09-21T12:00:00Z"),
        ("2020-09-21 10:11:12", "2020-09-21T10:11:12Z"),
        ("2020-09-21 10:11:12 UTC", "2020-09-21T10:11:12Z"),
        ("2020-09-21 10:11:12 -0400", "2020-09-21T14:11:12Z"),
        ("2020-09-21T10:11:12.345678+05:30", "2020-09-21T04:41:12.345Z"),
        ("2020/09/21 9:05", "2020-09-21T09:05:00Z"),
        ("21/09/2020 10:11", "2020-09-21T10:11:00Z"),
        ("9/21/20 12:11 AM", "2020-09-21T00:11:00Z"),
        ("9/21/2020, 1:11:12 pm", "2020-09-21T13:11:12Z"),
        ("01.02.2020", "2020-02-01T00:00:00Z"),
        ("21 Sep 2020", "2020-09-21T00:00:00Z"),
        ("September 21, 2020 3:00 PM EDT", "2020-09-21T19:00:00Z"),
        (
            "Mon Sep 21 2020 10:11:12 GMT+0200 (Central European Summer Time)",
            "2020-09-21T08:11:12Z",
        ),
    ],
)
def test_spellings_of_a_time(file, written, meant):
    (event,), _ = events_in(file(dated(written)))
    assert format_time(event.at) == meant


@pytest.mark.parametrize(
    "written",
    [
        "soon",
        "March",
        "21 Sep",
        "10:11",
        "2020-02-30 10:11",
        "1969-12-01",
        "-5",
        "2020-09-21 1:00 IST",
    ],
)
def test_what_is_no_time_is_rejected(file, written):
    events, report = events_in(file(dated("2020-09-21", written)))
    assert len(events) == 1
    assert causes(report)[3].startswith("at: ")


def test_a_date_and_a_time_in_two_columns(file):
    events, _ = events_in(file("user,item,rating,Date,Time\na,b,4,21/09/2020,10:11\n"))
    assert format_time(events[0].at) == "2020-09-21T10:11:00Z"


def test_the_whole_column_tells_days_from_months(file, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_SIZE", 20)
    for last, first in (("21/09/2020", "2020-02-01"), ("09/21/2020", "2020-01-02")):
        events, _ = events_in(file(dated(*["01/02/2020"] * 5, last)))
        assert format_time(events[0].at).startswith(first)


def test_unclear_dates_stop_the_reading(file):
    path = file(dated("01/01/2020", "01/02/2020"))
    with pytest.raises(InvalidInputError, match=r"line 3: '01/02/2020'.*--dates day-first"):
        read_events(path)
    assert format_time(events_in(path, day_first=True)[0][1].at).startswith("2020-02-01")
    path = file(dated("21/09/2020", "09/21/2020"))
    with pytest.raises(InvalidInputError, match=r"line 2: .* day first, but line 3"):
        read_events(path)
    assert [*causes(events_in(path, day_first=False)[1])] == [2]


def test_missing_and_future_times_are_the_same_at_each_reading(file):
    path = file(dated("", "n/a", "2999-01-01", "2999-01-01 10:00 UTC"))
    os.utime(path, (1_600_000_000, 1_600_000_000))
    events, report = events_in(path)
    assert [event.at for event in events] == [UNKNOWN_TIME] * 2 + [1_600_000_000_000] * 2
    assert report.found[-1].startswith("future times: 2")


def test_types_counts_and_scales_by_row(file):
    content = """user,item,event,rating,scale,count
a,1,,8,0..10,
a,2,Add to cart,,,
a,3,VIEW,,,"1,200"
a,4,rating,4,,
a,5,stare,,,
a,6,view,,,0
a,7,view,5,,
"""
    events, report = events_in(file(content))
    assert [(e.kind, str(e.scale), e.level, e.times) for e in events] == [
        (Kind.RATING, "0..10", 8, 1),
        (Kind.CART, "None", 0, 1),
        (Kind.VIEW, "None", 0, 1200),
        (Kind.RATING, "1..5", 3, 1),
    ]
    assert [cause.split(":")[0] for cause in causes(report).values()] == ["type", "count", "rating"]


def test_a_given_type(file):
    (event,), _ = events_in(file("user,item\na,b\n"), kind=Kind.BOOKMARK)
    assert event.kind is Kind.BOOKMARK


def test_ids_of_rejected_rows_are_not_passed_on(file):
    table = read_events(file("user,item,rating\nghost,unseen,x\na,b,4\n")).whole()
    assert (table.user_ids, table.item_ids) == (["a"], ["b"])
    assert (table.owners[0], table.events["item"][0]) == (0, 0)


def test_ids_that_a_data_frame_made_floats(file):
    content = "user,item,rating\n1.0,1.0,4\n2.0,1.10,4\n"
    assert ratings_in(file(content)) == [("1", "1.0", 4), ("2", "1.10", 4)]


@pytest.mark.parametrize("block_size", [1, 1 << 20])
def test_an_order_fills_its_own_blanks_only(file, monkeypatch, block_size):
    monkeypatch.setattr(source, "BLOCK_SIZE", block_size)
    content = """Name,Email,Created at,Lineitem quantity,Lineitem name,Lineitem sku
#1,a@example.com,2020-09-01 10:00:00 +0200,2,Dress,D-S
#1,,,1,Belt,B
,,,1,Hat,H
#2,,2020-09-02 10:00:00 +0200,1,Dress,D-M
#2,,,1,Belt,B
#3,c@example.com,,1,Hat,H
"""
    events, report = events_in(file(content))
    first = 1_598_947_200_000
    assert [(event.user, event.item, event.at, event.times) for event in events] == [
        ("a@example.com", "D-S", first, 2),
        ("a@example.com", "B", first, 1),
        ("a@example.com", "H", first, 1),
        ("c@example.com", "H", UNKNOWN_TIME, 1),
    ]
    assert {event.kind for event in events} == {Kind.PURCHASE}
    assert causes(report) == {5: "user: is blank", 6: "user: is blank"}


def test_guests_do_not_become_one_customer(file):
    content = (
        "Order Number,Customer ID,Email (Billing),Item #,SKU\n1,0,a@x.test,1,D\n2,7,b@x.test,1,H\n"
    )
    events, report = events_in(file(content))
    assert [(event.user, event.item) for event in events] == [("7", "H")]
    assert "guest" in causes(report)[2]
