"""Training a generation and making it current."""

import secrets
import time
from typing import Any

import numpy as np
import orjson

from styletwins.domain.errors import BrokenModelError
from styletwins.domain.times import format_time, now_ms
from styletwins.engine.catalogue_mirror import CatalogueMirror
from styletwins.engine.census import Census, take_census
from styletwins.engine.generation import MODEL_LAYOUT, Basis, halved_names, load_tastes
from styletwins.engine.mirror import HEAD_CACHE_SECONDS
from styletwins.engine.status import cursors_text
from styletwins.recommender.snapshot import Snapshot
from styletwins.recommender.tastes_fitting import fit_tastes
from styletwins.recommender.training import train
from styletwins.recommender.twins import index_twins
from styletwins.store import models
from styletwins.store.arrays import to_blocks
from styletwins.store.feed import end_cursors, read_totals
from styletwins.store.head import read_head
from styletwins.store.keys import DIGEST_SIZE, SHARDS
from styletwins.store.lease import Lease
from styletwins.store.store import Store
from styletwins.store.users import shard_digests

WORKER = "worker:"
_GENERATIONS_REMEMBERED = 30
# A model this small loads within a request. A larger one gets time to load in the background.
_QUICK_LOAD_BYTES = 32e6
_LOAD_BYTES_PER_SECOND = 50e6


def train_now(store: Store) -> dict[str, Any]:
    """Train and publish, ahead of any worker's training but after another command's."""
    ticket = Lease(store, store.keys.ticket, "command:")
    while not ticket.take(displacing=WORKER):
        time.sleep(0.2)
    with ticket.kept():
        facts = train_and_publish(store, models.Fence(ticket.token))
    if store.link.is_cluster:
        time.sleep(HEAD_CACHE_SECONDS)
    return facts


def train_and_publish(store: Store, fence: models.Fence) -> dict[str, Any]:
    """Return the facts about the new generation. The caller holds what `fence` names."""
    started = time.monotonic()
    head, totals = read_head(store), read_totals(store)
    # Taken before the census: what changes during it reaches the model as deltas.
    cursors = cursors_text(end_cursors(store))
    read_at = now_ms()
    census = take_census(CatalogueMirror(store))
    snapshot = _trained(census, load_tastes(store, head.generation))
    snapshot.arrays.update(_twin_arrays(store, census, snapshot))
    snapshot.meta.update(cursors=cursors, read_at=read_at, layout=MODEL_LAYOUT)

    generation = secrets.token_hex(4)
    size = sum(array.nbytes for array in snapshot.arrays.values())
    models.drop_generations(store, fence, keep=[head.generation])
    blocks = to_blocks(snapshot.arrays, snapshot.meta, _checked_halves(snapshot))
    models.write_generation(store, fence, generation, blocks)

    history = orjson.loads(head.history or "[]")
    facts = {
        "generation": history[-1]["generation"] + 1 if history else 1,
        "trained_at": format_time(now_ms()),
        "seconds": round(time.monotonic() - started, 2),
        "users": census.dataset.n_users,
        "events": len(census.dataset.events),
        "quality": snapshot.meta["quality"],
    }
    basis = Basis(totals, int(head.edits or 0), head.wanted, now_ms(), facts["seconds"])
    is_quick = size <= _QUICK_LOAD_BYTES
    current = {
        "generation": generation,
        "required": generation if is_quick else "",
        "delta": "",
        "cursors": cursors,
        "basis": basis.text(),
        "history": orjson.dumps([*history, facts][-_GENERATIONS_REMEMBERED:]).decode(),
    }
    models.set_head(store, fence, current)
    if not is_quick:
        time.sleep(size / _LOAD_BYTES_PER_SECOND)
        models.set_head(store, fence, {"required": generation})
    return facts


def _trained(census: Census, previous: Snapshot | None) -> Snapshot:
    snapshot, tastes = train(census.dataset), fit_tastes(census.dataset, previous)
    # The tastes go first, so that the next training can read them without the rest.
    arrays = tastes.arrays | snapshot.arrays | {"catalogue.checksums": census.checksums}
    return Snapshot(arrays, snapshot.meta | tastes.meta)


def _twin_arrays(store: Store, census: Census, snapshot: Snapshot) -> dict[str, Any]:
    """Keep the users who may be twins, less any erased or merged while the training ran."""
    vectors = snapshot.arrays["user.twin"]
    present = {digest for shard in range(SHARDS) for digest in shard_digests(store, shard)}
    is_present = np.array([digest in present for digest in census.digests], bool)
    kept = is_present & (census.flags > 0) & vectors.any(axis=1)
    digests = np.frombuffer(b"".join(census.digests), np.uint8).reshape(-1, DIGEST_SIZE)
    vectors = vectors[kept]
    users = {"user.twin": vectors, "user.digest": digests[kept], "user.flags": census.flags[kept]}
    return users | index_twins(vectors)


def _checked_halves(snapshot: Snapshot) -> list[str]:
    for name, array in snapshot.arrays.items():
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise BrokenModelError(f"training gave non-finite values in {name}")
    return halved_names(snapshot)
