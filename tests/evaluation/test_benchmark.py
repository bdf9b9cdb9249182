"""The accuracy benchmark. It needs the `bench` dependency group."""

import json

import pytest
from click.testing import CliRunner

from styletwins.evaluation.methods import METHODS
from styletwins.evaluation.protocols import REPLAY, WEAK_STRONG
from tests.evaluation.shops import shuffled, two_camps, write_csv

for package in ("cmfrec", "implicit", "surprise"):
    pytest.importorskip(package)

from benchmarks.accuracy.__main__ import main  # noqa: E402
from benchmarks.accuracy.peers import PEERS, Peer, climb  # noqa: E402


def test_climbing_finds_the_top_of_a_ridge_without_trying_everything():
    tried = []

    def quality(settings):
        tried.append(settings)
        return -((settings["x"] - 8) ** 2) - (settings["y"] - 1) ** 2

    assert climb({"x": range(10), "y": range(10)}, quality) == {"x": 8, "y": 1}
    assert len(tried) < 20


def test_tuning_never_meets_a_test_event():
    dataset, newest = shuffled(two_camps()), []

    def build(training, setting):
        newest.append(training.events["at"].max())
        return METHODS["popularity"].fit(REPLAY.split(training, seed=0).past, None)

    Peer(build, METHODS["popularity"].tasks, {"setting": (1, 2)}).tune(dataset, REPLAY, "ndcg")
    assert max(newest) < sorted(dataset.events["at"])[round(0.82 * len(dataset.events))]


@pytest.mark.parametrize(
    ("peer", "settings"),
    [
        ("ease", {"regularization": 100, "unliked": 0}),
        ("implicit-als", {"regularization": 10, "alpha": 2, "factors": 4, "unliked": 0}),
    ],
)
def test_list_peers_fold_in(peer, settings):
    dataset = shuffled(two_camps())
    gain = REPLAY.run(dataset, PEERS[peer].method(settings), seeds=1)["ndcg"].value
    assert gain > 1.3 * REPLAY.run(dataset, METHODS["popularity"], seeds=1)["ndcg"].value


def test_cmfrec_folds_in():
    method = PEERS["cmfrec"].method({"ridge": 5, "bias_ridge": 5, "w_implicit": 0.5, "k": 4})
    assert WEAK_STRONG.run(shuffled(two_camps()), method, seeds=1)["rmse_strong"].value < 0.9


def test_results_are_kept_and_only_ours_are_redone(tmp_path):
    ratings, cache = write_csv(two_camps(), tmp_path), tmp_path / "cache"
    arguments = [f"shop={ratings}", f"--cache={cache}", "--row=holdout-ratings", "--seeds=1"]
    arguments += ["--model=styletwins", "--model=surprise"]
    assert "| shop | RMSE ↓ | surprise | 0." in CliRunner().invoke(main, arguments).stdout
    for path in cache.iterdir():
        path.write_text(json.dumps({"figures": {"rmse": [9, None, 1]}, "settings": {}}))
    table = CliRunner().invoke(main, [*arguments, "--redo-ours"]).stdout
    assert "| surprise | 9.0000 | 0.0" in table
    assert "| styletwins | 0." in table
