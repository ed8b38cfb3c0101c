# For Grafana's provisioning/datasources folder, if it has no Prometheus yet.
apiVersion: 1
datasources:
  - name: Prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    jsonData:
      timeInterval: 1m  # the scrape interval
