"""Opening the store that the settings name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from styletwins.runtime.local_redis import LocalRedis
from styletwins.runtime.settings import Settings
from styletwins.store.store import Store


@contextmanager
def redis_url(settings: Settings) -> Iterator[str]:
    """The configured Redis, or else the local one, which is kept running meanwhile."""
    if settings.redis_url:
        yield settings.redis_url
        return
    with LocalRedis(settings.data) as local:
        local.wait_until_ready()
        yield local.url


def connect(settings: Settings, url: str) -> Store:
    return Store.connect(url, settings.prefix, settings.wait_replicas, settings.allow_eviction)


@contextmanager
def open_store(settings: Settings, check: bool = True) -> Iterator[Store]:
    """Give the store. A caller that waits out an absent Redis passes `check=False`."""
    with redis_url(settings) as url, closing(connect(settings, url)) as store:
        if check:
            store.check()
        yield store
