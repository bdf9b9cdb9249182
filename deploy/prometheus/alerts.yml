# Every API instance reports the same worker and model gauges, hence `max by (job)`.
groups:
  - name: styletwins
    rules:
      - alert: StyleTwinsDown
        expr: up{job="styletwins"} == 0 or absent(up{job="styletwins"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: An API instance cannot be scraped. Check the process and the scraper's key.

      - alert: StyleTwinsNoRedis
        expr: styletwins_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: An API instance cannot use Redis.

      - alert: StyleTwinsFailingRequests
        expr: >-
          sum by (job) (rate(styletwins_responses_total{status=~"5.."}[5m]))
          / sum by (job) (rate(styletwins_responses_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of requests fail. A 503 means that Redis is out of reach or full.

      - alert: StyleTwinsSlowLists
        expr: >-
          histogram_quantile(0.99, sum by (job, le)
          (rate(styletwins_request_seconds_bucket{route="/v1/recommendations"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One list in a hundred takes over 250 ms. Add API processes, or check Redis's disk.

      - alert: StyleTwinsSlowResolves
        expr: >-
          histogram_quantile(0.99, sum by (job, le) (rate(styletwins_resolve_seconds_bucket[5m])))
          > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Re-solving a user takes over 50 ms once in a hundred. The API is short of CPU.

      - alert: StyleTwinsNoWorker
        expr: max by (job) (styletwins_worker_alive) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No worker is running. Lists are served, but trends, twins and the model stand still.

      - alert: StyleTwinsWorkerBehind
        expr: >-
          max by (job) (styletwins_worker_lag_seconds) > 120
          and max by (job) (styletwins_worker_pending) > 0
          and max by (job) (styletwins_worker_alive) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The worker is over two minutes behind the events.

      - alert: StyleTwinsOldModel
        expr: >-
          max by (job) (styletwins_model_age_seconds) > 86400
          and sum by (job) (increase(styletwins_events_total[6h])) > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: Events arrive, but the model is over a day old. Read the worker's log.

      - alert: StyleTwinsModelBelowTrending
        expr: max by (job) (styletwins_model_ndcg) < 0.9 * max by (job) (styletwins_trending_ndcg)
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: On held-out events the model ranks clearly worse than the trending list.
