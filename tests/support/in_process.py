"""The API in the test's own process, and stores to put behind it."""

import secrets

import fakeredis

from styletwins.api.app import create_app
from styletwins.engine import bulk
from styletwins.store.link import ServerLink
from styletwins.store.script import Script
from styletwins.store.store import Store
from tests.support.service import Client

KEY = "test-key"


def new_store(url, **options):
    """An empty store of its own on a shared server."""
    return Store.connect(url, prefix=f"test-{secrets.token_hex(4)}", **options)


class _FakeLink(ServerLink):
    """fakeredis knows no `#!lua` line."""

    def send(self, commands):
        return super().send([_without_shebang(command) for command in commands])


def _without_shebang(command):
    if command[0] != "EVALSHA":
        return command
    name, source, *rest = Script.in_full(command)
    return (name, source.partition("\n")[2], *rest)


def fake_store():
    client = fakeredis.FakeRedis(server=fakeredis.FakeServer(), protocol=2)
    return Store(_FakeLink(client), allow_eviction=True)


def load_shop(store, shop):
    bulk.import_items(store, shop.items)
    bulk.import_users(store, shop.users)
    bulk.import_events(store, shop.events, lambda _: None)


class _Response:
    """Werkzeug's response, read as one of `requests`."""

    def __init__(self, response):
        self.status_code, self.headers = response.status_code, response.headers
        self.content, self.text, self.json = response.data, response.text, response.get_json
        self.ok = self.status_code < 400


class Api(Client):
    """One API process with no background threads: `catch_up()` does their work when asked."""

    def __init__(self, store, keys=(KEY,), credential=KEY, app=None, **options):
        self.store = store
        self.app = app or create_app(store, keys, **options)
        self.app.wsgi_app.upkeep.stop()
        self.shop = self.app.wsgi_app.shop
        self._headers = {"Authorization": f"Bearer {credential}"} if credential else {}

    def showing(self, credential):
        return Api(self.store, credential=credential, app=self.app)

    def browser_of(self, user, **options):
        return self.showing(self.post("/v1/tokens", {"user": user, **options})["token"])

    def raw(self, method, path, headers=None, **options):
        headers = self._headers | (headers or {})
        return _Response(
            self.app.test_client().open(path, method=method, headers=headers, **options)
        )

    def request(self, method, path, body=None, **query):
        return self.raw(method, path, json=body, query_string=query or None)

    def catch_up(self):
        self.shop.mirror.refresh()
        self.shop.save_profiles()

    def ids(self, path, **query):
        return [entry["item"] for entry in self.get(path, **query)["items"]]

    def rate(self, user, items, rating, **fields):
        events = [{"user": user, "item": item, "rating": rating, **fields} for item in items]
        return self.post("/v1/events", {"events": events})

    def events_of(self, user):
        return self.get("/v1/events", user=user, n=10_000)["events"]

    def refusal(self, method, path, body=None, **query):
        """The status and message of a request that must fail in the usual form."""
        response = self.request(method, path, body, **query)
        error = response.json()["error"]
        assert set(error) == {"code", "message", "details"}
        return response.status_code, error["message"]
