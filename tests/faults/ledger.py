"""A client that writes at random, and keeps what the store must hold once each write is accepted.

Clients share some users and the whole catalogue, but no two write the same record, so the sum of
their ledgers is exactly the store.
"""

import random
from itertools import count

SHARED_USERS = ["shared-0", "shared-1"]


class Ledger:
    def __init__(self, name, send, catalogue, seed):
        """`send(method, path, body, **query)` returns the reply once the request has succeeded."""
        self._send, self._catalogue = send, catalogue
        self._random = random.Random(f"{seed} {name}")
        self._names = (f"{name}-{number}" for number in count())
        self._clock = count()
        self.ratings = {user: {} for user in SHARED_USERS}  # user -> item -> (time, rating)
        self.items = {}  # id -> description
        self.merged = {}  # guest -> user
        self.erased = []

    def step(self):
        weights = {
            self.rate: 40,
            self.read: 20,
            self.put_item: 8,
            self.change_item: 8,
            self.delete_event: 6,
            self.merge: 6,
            self.erase: 3,
            self.rate_in_the_past: 2,
        }
        self._random.choices(list(weights), list(weights.values()))[0]()

    def rate(self):
        """One batch, which may name guests who have signed in, and an item that is new."""
        events = []
        for item in self._random.sample(self._catalogue, self._random.choice([1, 1, 3, 20])):
            user = self._some_user()
            if self._random.random() < 0.1:
                user, item = self._random.choice([user, *SHARED_USERS]), next(self._names)
                self.items[item] = {"id": item}
            events.append({"user": user, "item": item, "rating": self._random.randint(1, 5)})
        self._send("POST", "/v1/events", {"events": events})
        for event in events:
            ratings = self.ratings.setdefault(self._account(event["user"]), {})
            ratings[event["item"]] = next(self._clock), event["rating"]
        self._check_events(events[-1]["user"])

    def read(self):
        user = self._some_user()
        listed = self._send("GET", "/v1/recommendations", None, user=user)["items"]
        rated = self.ratings.get(self._account(user), {})
        assert len({entry["item"] for entry in listed} - rated.keys()) == 10, (user, listed)

    def put_item(self):
        item = {"id": next(self._names), "title": next(self._names)}
        self._send("PUT", "/v1/items", item)
        self.items[item["id"]] = item

    def change_item(self):
        for item in self._some([item for item in self.items.values() if "deleted" not in item], 1):
            if self._random.random() < 0.2:
                self._send("DELETE", "/v1/items", None, item=item["id"])
                item["deleted"] = True
            else:
                patch = {"id": item["id"], "attributes": {"price": next(self._clock)}}
                self._send("PATCH", "/v1/items", patch)
                item.update(patch)

    def delete_event(self):
        for user in self._some(self._own_users(), 1):
            for item in self._some(list(self.ratings[user]), 1):
                self._send("DELETE", "/v1/events", None, user=user, item=item)
                del self.ratings[user][item]

    def merge(self):
        if pair := self._some(self._own_users(), 2):
            guest, user = pair
            self._send("POST", "/v1/users/merge", {"from": guest, "into": user})
            self.merged |= dict.fromkeys(self._ids_of(guest), user)
            for item, theirs in self.ratings.pop(guest).items():
                self.ratings[user][item] = max(theirs, self.ratings[user].get(item, theirs))
            self._check_events(guest)

    def erase(self):
        for user in self._some(self._own_users(), 1):
            ids = self._ids_of(user)
            self._send("DELETE", "/v1/users", None, user=self._random.choice(ids))
            del self.ratings[user]
            self.merged = {guest: into for guest, into in self.merged.items() if into != user}
            self.erased += ids

    def rate_in_the_past(self):
        for user in self._some(self.erased, 1):
            event = {"user": user, "item": self._catalogue[0], "rating": 5, "at": "2020-01-01"}
            self._send("POST", "/v1/events", event)
            self._check_events(user)

    def _check_events(self, user):
        if user not in SHARED_USERS:
            events = self._send("GET", "/v1/events", None, user=user, n=10_000)["events"]
            found = {event["item"]: event["rating"] for event in events}
            kept = {i: r for i, (_, r) in self.ratings.get(self._account(user), {}).items()}
            assert found == kept, f"{user} reads back wrong: {set(found.items()) ^ kept.items()}"

    def _account(self, user):
        return self.merged.get(user, user)

    def _ids_of(self, user):
        return [user, *(guest for guest, into in self.merged.items() if into == user)]

    def _own_users(self):
        return [user for user in self.ratings if user not in SHARED_USERS]

    def _some_user(self):
        """Few enough events fall on each user that ten items are always left to recommend."""
        known = [
            user
            for user in [*self._own_users()[-20:], *list(self.merged)[-5:]]
            if len(self.ratings[self._account(user)]) < 30
        ]
        is_new = not known or self._random.random() < 0.1
        return next(self._names) if is_new else self._random.choice(known)

    def _some(self, population, size):
        recent = population[-20:]
        return self._random.sample(recent, size) if len(recent) >= size else []
