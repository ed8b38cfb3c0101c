# A complete Prometheus configuration for one exporter. In your own, copy the job and the rule files, and list your
# hosts.
scrape_configs:
  - job_name: mitigation
    scrape_interval: 1m
    honor_labels: true  # keeps our `service` label where targets have one too
    static_configs:
      - targets: ["127.0.0.1:15754"]

rule_files:
  - rules.yml
  - alerts.yml

# With an Alertmanager that has the routes in alertmanager.yml:
# alerting:
#   alertmanagers:
#     - static_configs:
#         - targets: ["127.0.0.1:9093"]
