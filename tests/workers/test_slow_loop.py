import pytest

from styletwins.domain.times import now_ms
from styletwins.engine.generation import Basis
from styletwins.store.feed import Totals
from styletwins.store.head import Head
from styletwins_workers.slow_loop import reason_to_train

TRAINED_ON = Totals(users=10, events=1000, writes=50, imports=0)
EMPTY = Head(*[""] * len(Head._fields))


def reason(age=60, events=1000, writes=50, importing=False, delta_bytes=0, unusable="", **head):
    basis = Basis(TRAINED_ON, 0, "", now_ms() - age * 1000, seconds=5).text()
    head = EMPTY._replace(**{"generation": "aa", "basis": basis, "rows": "100", **head})
    totals = TRAINED_ON._replace(events=events, writes=writes)
    return reason_to_train(head, totals, 3600, delta_bytes, unusable, importing)


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ({"generation": ""}, "first model"),
        ({"generation": "", "events": 0}, None),
        ({"generation": "", "importing": True}, None),
        ({"generation": "", "importing": True, "wanted": "x"}, "first model"),
        ({"age": 0, "wanted": "x"}, "requested"),
        ({"age": 9999}, None),
        ({"age": 9999, "writes": 51}, "schedule"),
        ({"events": 1050}, None),
        ({"events": 1200}, "more events"),
        ({"events": 1200, "age": 10}, None),
        ({"events": 1200, "importing": True}, None),
        ({"edits": "20"}, "new descriptions"),
        ({"writes": 51, "delta_bytes": 10**9}, "many deltas"),
        ({"unusable": "aa"}, "unusable model"),
        ({"unusable": "aa", "age": 10}, None),
        ({"unusable": "earlier"}, None),
    ],
)
def test_when_the_worker_trains(state, expected):
    assert reason(**state) == expected
