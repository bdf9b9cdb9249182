import numpy as np
import pytest

from styletwins.domain.events import Kind
from styletwins.model.mmmf.labels import event_weights
from tests.model.taste_shops import history

RATING, BOOKMARK, CART, PURCHASE, VIEW, DISMISS, RETURN = Kind


@pytest.mark.parametrize(
    ("kinds", "signs"),
    [
        ([VIEW, CART, PURCHASE], [0, 0, 1]),
        ([RATING, PURCHASE, DISMISS, RETURN], [1, 0, 0, 0]),
        ([PURCHASE, RETURN], [0, 0]),
        ([BOOKMARK, PURCHASE, RETURN], [1, 0, 0]),
        ([RETURN, PURCHASE], [0, 1]),
        ([RETURN], [0]),
        ([BOOKMARK, DISMISS, VIEW], [0, -1, 0]),
        ([DISMISS, CART], [0, 1]),
    ],
)
def test_one_event_speaks_for_an_item(kinds, signs):
    assert np.sign(event_weights(history([7] * len(kinds), kind=kinds))).tolist() == signs


def test_views_grow_with_their_count_but_stay_below_a_purchase():
    kinds, counts = [VIEW, VIEW, VIEW, PURCHASE], [1, 5, 16_000_000, 1]
    weights = event_weights(history(range(4), kind=kinds, count=counts))
    assert weights[0] > 0
    assert np.all(np.diff(weights) > 0)


def test_many_histories_weigh_as_each_does_alone():
    rng = np.random.default_rng(0)
    histories = []
    for size in (0, 1, 40, 0, 300):
        pairs = rng.choice(60 * len(Kind), size, replace=False)
        histories.append(history(pairs // len(Kind) * 81, kind=pairs % len(Kind)))
    starts = np.cumsum([0, *map(len, histories)])
    together = event_weights(np.concatenate(histories), starts)
    expected = []
    for events in histories:
        weights = np.zeros(len(events), np.float32)
        for item in np.unique(events["item"]):
            weights[events["item"] == item] = event_weights(events[events["item"] == item])
        expected.append(weights)
    assert np.array_equal(together, np.concatenate(expected))
