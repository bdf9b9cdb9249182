import os
import re
from pathlib import Path

import pytest

from styletwins.domain.errors import InvalidInputError
from styletwins.runtime.settings import load_settings, setting_names
from tests.support.processes import environment


@pytest.fixture
def load(monkeypatch):
    def load(**settings):
        monkeypatch.setattr(os, "environ", environment(**settings))
        return load_settings()

    return load


def test_values_are_parsed(load):
    settings = load(
        data="~/shop",
        api_key="new, old",
        cors_origins="https://a.example,http://localhost:3000",
        retention_days="0.5",
        log_level="debug",
        access_log="true",
    )
    assert settings.data == Path.home() / "shop"
    assert settings.api_keys == ("new", "old")
    assert settings.cors_origins == ("https://a.example", "http://localhost:3000")
    assert (settings.retention_days, settings.log_level, settings.access_log) == (
        0.5,
        "DEBUG",
        True,
    )


def test_an_empty_variable_counts_as_unset(load):
    assert load(redis_url="", api_key=" ", wait_replicas="", data="") == load()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("redis_url", "cache.example:6379"),
        ("redis_url", "redis://:hunter2@cache.example:port"),
        ("prefix", "{shop}"),
        ("api_key", "two words"),
        ("cors_origins", "https://a.example/cart"),
        ("wait_replicas", "-1"),
        ("allow_eviction", "perhaps"),
        ("train_every_seconds", "hourly"),
        ("retention_days", "-30"),
        ("log_level", "loud"),
    ],
)
def test_a_bad_value_names_its_variable_and_is_not_repeated(load, name, value):
    with pytest.raises(InvalidInputError, match=f"^STYLETWINS_{name.upper()}: ") as raised:
        load(**{name: value})
    assert value not in raised.value.message


def test_a_misspelt_name_is_caught_but_a_foreign_one_passes(load):
    with pytest.raises(InvalidInputError, match="did you mean STYLETWINS_REDIS_URL"):
        load(redis_uri="redis://cache.example")
    assert load(redis_port="tcp://10.0.0.1:6379", api_service_host="10.0.0.2") == load()


def test_secrets_stay_out_of_the_repr(load):
    assert "hunter2" not in repr(
        load(api_key="hunter2", redis_url="redis://:hunter2@cache.example")
    )


def test_the_manual_lists_exactly_the_settings():
    manual = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text()
    names = {name.upper() for name in setting_names()}
    assert set(re.findall(r"^\| `STYLETWINS_(\w+)`", manual, re.MULTILINE)) == names
