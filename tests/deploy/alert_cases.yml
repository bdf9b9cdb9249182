rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 5m
tests:
  - name: a healthy service raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="styletwins"}', values: 1x480}
      - {series: 'styletwins_store_up{job="styletwins"}', values: 1x480}
      - {series: 'styletwins_responses_total{job="styletwins",status="200"}', values: 0+1000x480}
      - {series: 'styletwins_responses_total{job="styletwins",status="503"}', values: 0+1x480}
      - {series: 'styletwins_events_total{job="styletwins"}', values: 0+10x480}
      - {series: 'styletwins_worker_alive{job="styletwins"}', values: 1x480}
      - {series: 'styletwins_worker_lag_seconds{job="styletwins"}', values: 1x480}
      - {series: 'styletwins_worker_pending{job="styletwins"}', values: 5x480}
      - {series: 'styletwins_model_age_seconds{job="styletwins"}', values: 600x480}
      - {series: 'styletwins_model_ndcg{job="styletwins"}', values: 0.2x480}
      - {series: 'styletwins_trending_ndcg{job="styletwins"}', values: 0.1x480}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 8h, exp_samples: []}

  - name: a failing one raises everything
    interval: 1m
    input_series:
      - {series: 'up{job="styletwins"}', values: 0x480}
      - {series: 'styletwins_store_up{job="styletwins"}', values: 0x480}
      - {series: 'styletwins_responses_total{job="styletwins",status="200"}', values: 0+1000x480}
      - {series: 'styletwins_responses_total{job="styletwins",status="503"}', values: 0+50x480}
      - series: 'styletwins_request_seconds_bucket{job="styletwins",route="/v1/recommendations",le="1"}'
        values: 0+10x480
      - series: 'styletwins_request_seconds_bucket{job="styletwins",route="/v1/recommendations",le="+Inf"}'
        values: 0+10x480
      - {series: 'styletwins_resolve_seconds_bucket{job="styletwins",le="1"}', values: 0+10x480}
      - {series: 'styletwins_resolve_seconds_bucket{job="styletwins",le="+Inf"}', values: 0+10x480}
      - {series: 'styletwins_events_total{job="styletwins"}', values: 0+10x480}
      - {series: 'styletwins_worker_alive{job="styletwins"}', values: 1x480}
      - {series: 'styletwins_worker_alive{job="another"}', values: 0x480}
      - {series: 'styletwins_worker_lag_seconds{job="styletwins"}', values: 300x480}
      - {series: 'styletwins_worker_pending{job="styletwins"}', values: 5000x480}
      - {series: 'styletwins_model_age_seconds{job="styletwins"}', values: 200000x480}
      - {series: 'styletwins_model_ndcg{job="styletwins"}', values: 0.05x480}
      - {series: 'styletwins_trending_ndcg{job="styletwins"}', values: 0.1x480}
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 8h
        exp_samples: [{labels: "{}", value: 9}]
