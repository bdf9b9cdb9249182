"""Every release opens the stores and backups of the releases before it."""

import gzip
from types import SimpleNamespace

import orjson
import pytest

from styletwins.engine.generation import MODEL_LAYOUT
from styletwins.engine.training import train_now
from styletwins.runtime.restore import restore
from styletwins.store.store import FORMAT_VERSION
from tests.formats.fixture import FOLDER, OF_EVERY_KIND, read_records, read_scores, replies_beside
from tests.support.in_process import Api


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def then(request, store):
    """What the API replied when the fixture was written. The store now holds the fixture."""
    backup = FOLDER / f"format-{request.param}.backup"
    restore(store, backup, replace=False)
    return SimpleNamespace(**orjson.loads(gzip.decompress(replies_beside(backup).read_bytes())))


def test_every_record_reads_back_and_can_be_trained_on(store, then):
    api = Api(store, keys=(), credential=then.key)
    api.rate("erased", ["coat"], 5, at="2024-01-01")
    assert read_records(api, then.records["users"], then.records["items"]) == then.records
    train_now(store)
    assert api.get("/v1/recommendations", user="guest")["source"] == "personal"


def test_the_model_is_read_as_it_was_meant_or_not_at_all(store, then):
    api, advice = Api(store), "the model's arrays have changed, so raise MODEL_LAYOUT"
    is_ours = then.layout == MODEL_LAYOUT
    listed = api.get("/v1/recommendations", user=OF_EVERY_KIND, explain=True)
    assert listed["source"] == ("personal" if is_ours else "popular"), advice
    assert len(listed["items"]) == 10
    if is_ours:
        scores = read_scores(api, then.records["items"])
        assert scores == pytest.approx(then.scores, abs=0.01), advice
