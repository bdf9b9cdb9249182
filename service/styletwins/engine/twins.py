"""A shopper's StyleTwins, and what they like."""

from typing import Any, NamedTuple

import numpy as np
import orjson

from styletwins.domain.records import User
from styletwins.engine.census import twin_flags
from styletwins.engine.lists import ItemList, item_list, recommendations, unseen_page
from styletwins.engine.pages import Page
from styletwins.engine.shopper import Shopper
from styletwins.model.arrays import NO_ROWS, Mask, Rows
from styletwins.recommender.selection import Ranked, select
from styletwins.recommender.tastes_signals import liked_positions
from styletwins.recommender.twins import DISCOVERABLE, HAS_HANDLE
from styletwins.store.packing import EVENT_SIZE
from styletwins.store.store import Store
from styletwins.store.users import read_documents, read_users

_TWINS_WHO_PICK = 30
_NEWEST_PICKED_BYTES = 500 * EVENT_SIZE


class Twin(NamedTuple):
    digest: bytes
    user: User
    similarity: float


def twins(store: Store, shopper: Shopper, n: int, by_handle: bool) -> list[dict[str, Any]]:
    """With `by_handle`, only those who have a public handle, and without their ids."""
    found = _nearest(store, shopper, n, DISCOVERABLE | (HAS_HANDLE if by_handle else 0))
    entries = []
    for _, user, similarity in found:
        entry: dict[str, Any] = {} if by_handle else {"user": user["id"]}
        if "handle" in user:
            entry["handle"] = user["handle"]
        entry["similarity"] = similarity
        entries.append(entry)
    return entries


def similarity(shopper: Shopper, other: Shopper) -> float:
    """0 where either has no signal, or the other has opted out. Both are of one view."""
    if shopper.profile is None or other.profile is None or not twin_flags(other.user):
        return 0.0
    vector_of = shopper.view.model.recommender.twin_vector
    return float(np.clip(vector_of(shopper.profile) @ vector_of(other.profile), -1, 1))


def picks(store: Store, shopper: Shopper, page: Page) -> ItemList:
    """Items by the summed similarity of the twins who like them, then the usual list."""
    view = shopper.view
    found = [t for t in _nearest(store, shopper, _TWINS_WHO_PICK, DISCOVERABLE) if t.similarity > 0]
    if not found:
        return recommendations(shopper, page)
    histories = [
        view.history(state.packed[-_NEWEST_PICKED_BYTES:])
        for state in read_users(store, [twin.digest for twin in found])
    ]
    owners = np.repeat(np.arange(len(found), dtype=np.int32), [len(h) for h in histories])
    events = np.concatenate(histories)
    liked = liked_positions(events, owners, view.scales)
    liked = liked[events["item"][liked] < view.n_items]
    rows, places = np.unique(events["item"][liked], return_inverse=True)
    weights = np.array([twin.similarity for twin in found])[owners[liked]]
    votes = np.bincount(places, weights).astype(np.float32)

    def ranking(eligible: Mask, exclude: Rows, k: int) -> Ranked:
        best, scores = select(votes, eligible[rows] & ~np.isin(rows, exclude), NO_ROWS, k)
        if len(best) == k:
            return rows[best], scores
        others = np.concatenate([exclude, rows])
        rest, _ = view.model.recommender.top(shopper.profile, eligible, others, k - len(best))
        return np.append(rows[best], rest), np.pad(scores, (0, len(rest)))

    return item_list(shopper, unseen_page(shopper, page, ranking), page)


def _nearest(store: Store, shopper: Shopper, n: int, need: int) -> list[Twin]:
    """The index may be behind, so each twin's own record decides whether they are shown."""
    model = shopper.view.model
    if shopper.profile is None or model.twins is None:
        return []
    vector = model.recommender.twin_vector(shopper.profile)
    depth = n + 1
    while True:
        digests, similarities = model.twins.nearest(vector, depth, need)
        found = []
        documents = read_documents(store, digests)
        for digest, document, score in zip(digests, documents, similarities.tolist(), strict=True):
            if document and digest != shopper.digest:
                user = orjson.loads(document)
                if twin_flags(user) & need == need:
                    found.append(Twin(digest, user, min(score, 1.0)))
        if len(found) >= n or len(digests) < depth:
            return found[:n]
        depth *= 3
