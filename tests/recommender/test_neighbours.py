"""Items that are taken together lead to each other, however little else they have in common."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from styletwins.domain.events import Kind
from styletwins.model import blend
from styletwins.model.touches import touches_of
from styletwins.recommender import layout
from styletwins.recommender.candidates import Candidates
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.lists import head_of
from styletwins.recommender.neighbours import Neighbours
from styletwins.recommender.recommender import Recommender
from styletwins.recommender.training import train
from tests.recommender.planted import NOTHING, SCALES, events_on, everything, top_for

PAIRS, USERS, PAIRS_A_USER = 600, 600, 8


def baskets(n_users, seed):
    """Items 2i and 2i + 1 make a pair, and each user takes a few pairs at random."""
    pairs = np.random.default_rng(seed).random((n_users, PAIRS)).argsort()[:, :PAIRS_A_USER]
    return (2 * pairs[:, :, None] + [0, 1]).reshape(n_users, -1)


@cache
def snapshot():
    rows = baskets(USERS, seed=0)
    owners = np.arange(USERS, dtype=np.int32).repeat(rows.shape[1])
    items = [{"id": str(row)} for row in range(2 * PAIRS)]
    return train(Dataset.of(events_on(rows.ravel(), at=0), owners, SCALES, items, [{}] * USERS))


def share_completed(snapshot):
    recommender = Recommender(snapshot)
    halves = baskets(100, seed=1)[:, ::2]
    return np.mean([np.isin(own + 1, top_for(recommender, events_on(own))) for own in halves])


def test_neighbours_complete_pairs_that_vectors_miss():
    weights = snapshot().arrays[blend.WEIGHTS].copy()
    weights[:, blend.BY_NEIGHBOURS] = 0
    without = replace(snapshot(), arrays=snapshot().arrays | {blend.WEIGHTS: weights})
    assert share_completed(snapshot()) > 0.9
    assert share_completed(without) < 0.6


def test_the_partner_is_the_first_reason():
    history, rows = events_on([10, 20, 30]), np.array([11, 21, 31])
    reasons = Recommender(snapshot()).explain(history, SCALES, {}, rows)
    assert [each[0][0] for each in reasons] == [10, 20, 30]


@pytest.mark.parametrize("refusal", [{"level": 0}, {"kind": Kind.DISMISS}])
def test_a_dislike_gives_its_partner_no_bonus(refusal):
    neighbours = Neighbours(snapshot().arrays)
    assert 11 in neighbours.bonuses(touches_of(events_on([10]), SCALES), 1).rows
    assert 11 not in neighbours.bonuses(touches_of(events_on([10], **refusal), SCALES), 1).rows


def test_shares_add_up_to_the_bonuses():
    neighbours = Neighbours(snapshot().arrays)
    touches = touches_of(events_on(np.arange(0, 200, 10), at=np.arange(20) // 2), SCALES)
    rows, sizes = neighbours.bonuses(touches, 0.5)
    assert np.count_nonzero(sizes) > 20
    np.testing.assert_allclose(neighbours.shares(touches, 0.5, rows).sum(axis=0), sizes, rtol=1e-5)


def test_a_bonus_reaches_allowed_rows_that_the_index_misses():
    class BlindIndex:
        def boosts(self, by_row):
            return SimpleNamespace(by_row=by_row)

        def rows(self, *_):
            return NOTHING

    recommender = Recommender(snapshot())
    view, profile = recommender.tables.view, recommender.profile(events_on([10, 20]), SCALES, {})
    query, exclude = recommender.query(view, profile), np.array([21], np.int32)
    candidates = Candidates(BlindIndex())
    candidates.rearrange(view.bases)
    assert head_of(view, candidates, query, everything(recommender), exclude, 1)[0] == [11]


def test_a_stored_profile_keeps_large_rows_exact():
    far = 2**24 + 1
    rows = snapshot().arrays[layout.LINKED_ROWS].copy()
    rows[-1] = far
    recommender = Recommender(
        replace(snapshot(), arrays=snapshot().arrays | {layout.LINKED_ROWS: rows})
    )
    profile = recommender.profile(events_on([2 * PAIRS - 2]), SCALES, {})
    stored = np.frombuffer(profile.tobytes(), np.float32)
    assert np.isfinite(stored).all()
    assert far in recommender.query(recommender.tables.view, stored).near
