import pytest

from tests.faults.shops import copied_store
from tests.support.service import Service


@pytest.fixture(scope="package")
def service(redis_server, trained_keys, tmp_path_factory):
    """A trained shop behind one gunicorn process that logs all it can."""
    with copied_store(redis_server.url, trained_keys) as store:
        settings = {"redis_url": redis_server.url, "prefix": store.keys.prefix}
    settings |= {"api_key": "key-that-is-never-logged", "access_log": True, "log_level": "DEBUG"}
    with Service(tmp_path_factory.mktemp("data"), "--no-worker", **settings) as service:
        yield service
