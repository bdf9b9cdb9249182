"""The obvious import: `reference_import FILE REDIS_URL`, with one pipelined HSET a row."""

import sys

import pandas as pd
import redis

ratings = pd.read_csv(sys.argv[1])
pipeline = redis.Redis.from_url(sys.argv[2]).pipeline(transaction=False)
columns = (ratings[name].tolist() for name in ratings.columns[:3])
for number, (user, item, rating) in enumerate(zip(*columns, strict=True), 1):
    pipeline.hset(f"ratings:{user}", item, rating)
    if number % 10_000 == 0:
        pipeline.execute()
pipeline.execute()
