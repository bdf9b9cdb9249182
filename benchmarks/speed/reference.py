"""What a shop would build itself: Flask, histories in Redis hashes, implicit's ALS with fold-in.

REFERENCE_FOLDER holds the trained model, and REFERENCE_REDIS names the server.
"""

import hmac
import json
import os
import threading
from functools import cache
from pathlib import Path

import numpy as np
import redis
from flask import Flask, abort, jsonify, request
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix

FOLDER = Path(os.environ["REFERENCE_FOLDER"])
AUTHORIZATION = "Bearer test-key"

app = Flask(__name__)
store = redis.Redis.from_url(os.environ["REFERENCE_REDIS"])
item_ids = json.loads((FOLDER / "items.json").read_text())
item_rows = {item.encode(): row for row, item in enumerate(item_ids)}
model = AlternatingLeastSquares.load(FOLDER / "model.npz")
model.num_threads = 1
model.YtY  # noqa: B018 - computed once, before the fork
solving = threading.Lock()


@app.before_request
def authenticate():
    shown = request.headers.get("Authorization", "")
    if request.endpoint != "empty" and not hmac.compare_digest(shown, AUTHORIZATION):
        abort(401)


def matrix_of(history):
    columns = [item_rows[item] for item in history]
    values = np.array([float(rating) for rating in history.values()], np.float32)
    return csr_matrix((values, columns, [0, len(columns)]), shape=(1, len(item_ids)))


def listed(rows, scores):
    pairs = zip(rows.tolist(), scores.tolist(), strict=True)
    return jsonify(items=[{"item": item_ids[row], "score": score} for row, score in pairs])


@app.get("/empty")
def empty():
    return ""


@app.get("/v1/recommendations")
def recommendations():
    history = matrix_of(store.hgetall(f"ratings:{request.args['user']}"))
    return listed(*model.recommend(0, history, N=10, recalculate_user=True))


@app.post("/v1/events")
def rate():
    event = request.get_json()
    key = f"ratings:{event['user']}"
    pipeline = store.pipeline(transaction=False)
    _, history = pipeline.hset(key, event["item"], event["rating"]).hgetall(key).execute()
    with solving:
        model.partial_fit_users([0], matrix_of(history))
        vector = model.user_factors[0].tobytes()
    store.set(f"vector:{event['user']}", vector)
    return jsonify(accepted=1)


@app.get("/stored")
def from_stored_vector():
    user = request.args["user"]
    pipeline = store.pipeline(transaction=False)
    vector, seen = pipeline.get(f"vector:{user}").hkeys(f"ratings:{user}").execute()
    scores = model.item_factors @ np.frombuffer(vector, np.float32)
    scores[[item_rows[item] for item in seen]] = -np.inf
    rows = best_ten(scores)
    return listed(rows, scores[rows])


@app.post("/store-only")
def store_only():
    event = request.get_json()
    store.hset(f"ratings:{event['user']}", event["item"], event["rating"])
    return jsonify(accepted=1)


@app.get("/scan/<name>")
def exact_scan(name):
    """The nearest rows of a matrix to one of its own rows, with no Redis at all."""
    table = table_of(name)
    scores = table @ table[hash(request.args["user"]) % len(table)]
    rows = best_ten(scores)
    return jsonify(rows=rows.tolist(), scores=scores[rows].tolist())


@cache
def table_of(name):
    return np.load(FOLDER / f"{name}.npy")


def best_ten(scores):
    rows = np.argpartition(scores, -10)[-10:]
    return rows[np.argsort(-scores[rows])]
