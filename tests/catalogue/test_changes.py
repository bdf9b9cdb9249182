"""A catalogue of several blocks, under change, beside other threads and across a fork."""

import multiprocessing
import random
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from styletwins.catalogue.content import _word_key
from styletwins.catalogue.follower import BLOCK_ROWS
from tests.catalogue.shelf import catalogue_of, found, put, shown

COLOURS = ["red", "green", "blue", "black"]


def garment(dice):
    return {
        "title": f"{dice.choice(COLOURS)} {dice.choice(['hat', 'coat', 'sock'])}",
        "tags": dice.sample(COLOURS, dice.randrange(3)),
        "attributes": {"price": dice.randrange(100)},
        "available": dice.random() < 0.9,
    }


def answers(catalogue):
    return shown(catalogue, "price<30", tags=["red"]), found(catalogue, "green hats")


def test_changes_made_while_others_read_end_as_a_fresh_load_would():
    dice = random.Random(1)
    items = [garment(dice) for _ in range(2 * BLOCK_ROWS - 20)]
    catalogue = catalogue_of(*items)
    done = threading.Event()

    def read():
        while not done.is_set():
            newest = catalogue.row_of(catalogue.ids[len(catalogue) - 1]) or 0
            assert len(catalogue.similar_scores([newest])) > newest
            answers(catalogue)

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(job) for job in (catalogue.warm, read, read)]
        try:
            for _ in range(40):
                items.append({})
                change = {row: garment(dice) for row in dice.sample(range(len(items) - 1), 10)}
                change[len(items) - 1] = garment(dice)
                for row, item in change.items():
                    items[row] = item
                put(catalogue, change)
                assert shown(catalogue, "price<30") == [
                    row
                    for row, item in enumerate(items)
                    if item["available"] and item["attributes"]["price"] < 30
                ]
        finally:
            done.set()
    for reader in readers:
        reader.result()
    fresh = catalogue_of(*items)
    assert answers(catalogue) == answers(fresh)
    np.testing.assert_allclose(catalogue.similar_scores([5]), fresh.similar_scores([5]), atol=0.01)


def test_memory_stays_flat_when_every_change_brings_new_words():
    catalogue = catalogue_of(*[{}] * 50)

    def churn(turns):
        for turn in turns:
            words = {row: f"w{turn}x{row}" for row in range(50)}
            fields = {row: {"title": w, "group": w, "aliases": [w]} for row, w in words.items()}
            put(catalogue, {row: {**fields[row], "tags": [words[row]]} for row in words})
            catalogue.warm()
        _word_key.cache_clear()  # bounded, but by more words than this test uses
        (pages,) = catalogue._search._database.execute("PRAGMA page_count").fetchone()
        return tracemalloc.get_traced_memory()[0], pages

    tracemalloc.start()
    try:
        (early_bytes, early_pages), (late_bytes, late_pages) = map(
            churn, (range(100, 130), range(130, 250))
        )
    finally:
        tracemalloc.stop()
    assert late_bytes - early_bytes < 40_000
    assert late_pages <= early_pages + 1


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_a_forked_process_has_its_own_working_copy():
    catalogue = catalogue_of({"title": "Red hat", "tags": ["wool"]})
    catalogue.warm()

    def child():
        put(catalogue, {1: {"title": "Red coat", "tags": ["wool"]}})
        assert list(found(catalogue, "red")) == shown(catalogue, tags=["wool"]) == [0, 1]

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0
    assert found(catalogue, "red") == {0: 1}
