import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.events import EVENT
from styletwins.domain.filters import Condition, parse_condition
from styletwins.domain.history import settle
from styletwins.domain.ids import parse_id
from styletwins.domain.scales import parse_scale
from styletwins.domain.schemas import EventSchema, ItemSchema, UserSchema, load
from styletwins.domain.times import format_time, now_ms, parse_time

json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**70), 2**70)
    | st.floats()
    | st.text(st.characters()),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=5,
)
lookalikes = st.text("0123456789.-/:<=>!TZe+ ", max_size=25)


@pytest.mark.parametrize("parse", [parse_id, parse_time, parse_scale, parse_condition])
@given(value=json_values | lookalikes)
def test_a_parser_gives_a_value_or_a_one_line_message(parse, value):
    try:
        assert parse(value) is not None
    except InvalidInputError as error:
        assert error.message.isprintable() and len(error.message) < 200


@pytest.mark.parametrize("schema", [EventSchema(), ItemSchema(), UserSchema()])
@given(data=st.data())
def test_a_schema_names_the_field_at_fault(schema, data):
    field, value = data.draw(st.sampled_from(sorted(schema.fields))), data.draw(json_values)
    valid = {"item": "a", "rating": 1} if isinstance(schema, EventSchema) else {"id": "a"}
    try:
        assert load(schema, valid | {field: value})
    except InvalidInputError as error:
        assert error.message.startswith((field, "rating"))


@pytest.mark.parametrize("value", ["", "a" * 257, "a\n", "\x00", "\ud800", True, 1.5, None])
def test_what_is_no_id(value):
    with pytest.raises(InvalidInputError):
        parse_id(value)


@pytest.mark.parametrize(
    "value",
    [1788256800, 1788256800000, "1788256800", "2026-09-01T10:00:00", "2026-09-01T12:00:00+02:00"],
)
def test_spellings_of_one_time(value):
    assert format_time(parse_time(value)) == "2026-09-01T10:00:00Z"


@given(st.integers(0, 1_700_000_000_000))
def test_a_time_reads_back_as_written(milliseconds):
    assert parse_time(format_time(milliseconds)) == milliseconds


def test_a_future_time_is_now():
    assert now_ms() <= parse_time("9999-01-01") <= now_ms()


@pytest.mark.parametrize(
    ("text", "lowest_liked"),
    [("1..5", 4), ("0..10", 8), ("0.5..5/0.5", 4), ("0..1", 1), ("2..10/2", 8)],
)
def test_liked_is_the_top_quarter(text, lowest_liked):
    scale = parse_scale(text)
    assert (str(scale), scale.rating_of(scale.liked_level)) == (text, lowest_liked)


@given(st.integers(-50, 50), st.sampled_from([0.1, 0.25, 0.5, 1, 5]), st.integers(2, 21))
def test_every_level_has_a_rating_that_reads_back(low, step, levels):
    scale = parse_scale(f"{low}..{round(low + step * (levels - 1), 2)}/{step}")
    assert [scale.level_of(scale.rating_of(level)) for level in range(levels)] == [*range(levels)]


@pytest.mark.parametrize("text", ["5..1", "1..5/0", "1..5/3", "0..100", "1-5", "1..1"])
def test_what_is_no_scale(text):
    with pytest.raises(InvalidInputError):
        parse_scale(text)


def test_conditions():
    assert parse_condition("price <= 99.5") == Condition("price", "<=", "99.5", 99.5)
    assert parse_condition("brand!=A=B") == Condition("brand", "!=", "A=B", None)
    with pytest.raises(InvalidInputError, match="needs a number"):
        parse_condition("brand<Acme")


@given(st.lists(st.tuples(*(st.integers(0, 3) for _ in range(4)))))
def test_the_latest_time_stays_and_then_the_later_arrival(arrivals):
    kept = {}
    for at, item, kind, level in arrivals:
        if at >= kept.get((item, kind), (0,))[0]:
            kept[item, kind] = (at, item, kind, level)
    events = np.array([(at, item, 1, kind, 0, level) for at, item, kind, level in arrivals], EVENT)
    assert settle(events)[["at", "item", "kind", "level"]].tolist() == sorted(kept.values())
