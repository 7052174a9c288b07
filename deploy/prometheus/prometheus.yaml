global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: octroi
    authorization:
      # From `octroi token create --role metrics`.
      credentials_file: metrics.token
    # Every replica, and never a load balancer.
    static_configs:
      - targets: ["127.0.0.1:8750"]
