from contextlib import closing

from styletwins.runtime.threads import limit_blas_threads

limit_blas_threads()

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

from tests.support.redis_servers import RedisCluster, RedisServer  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def redis_server():
    with RedisServer() as server:
        yield server


@pytest.fixture(scope="session")
def redis_cluster():
    with RedisCluster() as cluster:
        yield cluster


@pytest.fixture
def store(redis_server):
    from tests.support.in_process import new_store

    with closing(new_store(redis_server.url)) as store:
        yield store


@pytest.fixture(params=["fakeredis", "redis_server", "redis_cluster"])
def any_store(request):
    from tests.support.in_process import fake_store, new_store

    is_fake = request.param == "fakeredis"
    store = fake_store() if is_fake else new_store(request.getfixturevalue(request.param).url)
    with closing(store):
        yield store


@pytest.fixture
def api(store):
    from tests.support.in_process import Api

    return Api(store)


@pytest.fixture(scope="session")
def small_shop():
    from styletwins.demo.shop import generate_shop

    return generate_shop(seed=3, n_items=300, n_users=500)


@pytest.fixture(scope="session")
def trained_keys(redis_server, small_shop):
    """Every key of a store that holds the small shop and its model, by name without the prefix."""
    from styletwins.engine.training import train_now
    from tests.support.in_process import load_shop, new_store

    with closing(new_store(redis_server.url)) as store:
        load_shop(store, small_shop)
        train_now(store)
    client, prefix = redis_server.client, store.keys.prefix
    return {key[len(prefix) :]: client.dump(key) for key in client.scan_iter(f"{prefix}:*", 1000)}


@pytest.fixture
def trained(store, trained_keys):
    """The API on a copy of that store."""
    from tests.support.in_process import Api

    prefix = store.keys.prefix.encode()
    store.run(
        [("RESTORE", prefix + name, 0, dump, "REPLACE") for name, dump in trained_keys.items()]
    )
    return Api(store)
