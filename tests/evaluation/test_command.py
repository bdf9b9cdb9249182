import json

import pytest
from click.testing import CliRunner

from styletwins.cli.main import main
from styletwins.evaluation.methods import METHODS
from tests.evaluation.shops import two_camps, write_csv


@pytest.fixture
def ratings(tmp_path):
    return write_csv(two_camps(), tmp_path)


def run(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)], catch_exceptions=False)


def figures(*arguments):
    models = json.loads(run(*arguments, "--json").stdout)["models"]
    return {name: {k: v["value"] for k, v in row.items()} for name, row in models.items()}


def test_our_model_beats_the_plain_methods_on_planted_tastes(ratings):
    models = figures(ratings)
    ours = models["styletwins"]
    assert ours["rmse"] < 0.7 * models["biases"]["rmse"]
    assert ours["ndcg"] > 1.3 * models["popularity"]["ndcg"]
    assert ours["disliked"] < models["popularity"]["disliked"]
    assert ours["twins"] > 0.6
    assert ours["calibration"] < 0.1


def test_new_users_are_predicted_better_as_they_rate(ratings):
    models = figures(ratings, "--protocol", "newcomer", "--models", "styletwins,mmmf", "--seeds", 1)
    for row in models.values():
        assert row["rmse_15"] < 0.7 * row["rmse_0"]


def test_the_table_and_the_chart(ratings, tmp_path):
    chart = tmp_path / "chart.svg"
    result = run(ratings, "--protocol", "replay", "--models", "trending,biases", "--plot", chart)
    assert "replay, 1 seed: 2,880 events" in result.stdout
    assert any("trending" in line and "±" in line for line in result.stdout.splitlines())
    assert "Not measurable by replay on these events: biases." in result.stdout
    assert "scale: 1..5" in result.stderr
    assert "NDCG@10" in chart.read_text()


def test_descriptions_and_reading_options_are_used(tmp_path):
    orders, items = tmp_path / "orders.csv", tmp_path / "items.csv"
    orders.write_text("\n".join(f"{e.item};u{e.user}" for e in two_camps() if e.level > 2))
    items.write_text("\n".join(["id,tags", *(f"{n},camp{n % 2}" for n in range(60))]))
    arguments = (orders, "--columns", "item,user", "--type", "purchase", "--protocol", "replay")
    bare = figures(*arguments, "--models", "content,styletwins")
    described = figures(*arguments, "--models", "content", "--items", items)
    assert described["content"]["ndcg"] > 1.5 * bare["content"]["ndcg"]
    assert bare["styletwins"]["ndcg"] > bare["content"]["ndcg"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--models", "svd"), "'svd' is unknown; choose from styletwins"),
        (("--plot", "chart.txt"), "must end in one of .png"),
        (("--plot", "nowhere/chart.png"), "there is no folder"),
        (("--scale", "10..20"), "too few to evaluate"),
    ],
)
def test_mistakes_are_named(ratings, arguments, message):
    result = run(ratings, *arguments)
    assert result.exit_code != 0
    assert message in result.stderr


def test_the_help_names_every_method():
    words = "".join(run("--help").stdout.split())
    assert all(name in words for name in METHODS)
