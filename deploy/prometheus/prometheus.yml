# Scrape each API instance itself, not a load balancer: an instance sums only its own processes.
rule_files: [alerts.yml]
scrape_configs:
  - job_name: styletwins
    scrape_interval: 15s
    authorization:
      credentials_file: /etc/prometheus/styletwins-key
    static_configs:
      - targets: ["api:8000"]
