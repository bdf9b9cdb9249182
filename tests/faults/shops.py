"""Stores that hold a trained shop."""

from contextlib import closing, contextmanager

from styletwins.demo.shop import generate_shop
from styletwins.engine.training import train_now
from tests.support.in_process import load_shop, new_store


@contextmanager
def copied_store(url, trained_keys, **options):
    """A copy of the `trained_keys` fixture, on any server."""
    with closing(new_store(url, **options)) as store:
        prefix = store.keys.prefix.encode()
        store.run([("RESTORE", prefix + k, 0, dump, "REPLACE") for k, dump in trained_keys.items()])
        yield store


@contextmanager
def trained_store(url, seed):
    with closing(new_store(url)) as store:
        load_shop(store, generate_shop(seed=seed, n_items=300, n_users=500))
        train_now(store)
        yield store
