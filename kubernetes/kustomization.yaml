# Name your registry below, and run: kubectl apply --kustomize FOLDER
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: mitigation-exporter
images:
  - name: mitigation-exporter
    newName: localhost/mitigation-exporter
    newTag: 0.2.0
resources:
  - namespace.yaml
  - daemonset.yaml
  # These two need the Prometheus Operator.
  - podmonitor.yaml
  - prometheusrule.yaml
# If your Prometheus takes only resources with a label, as that of kube-prometheus-stack does:
# labels:
#   - pairs: {release: kube-prometheus-stack}
