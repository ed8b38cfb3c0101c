"""The Prometheus Operator's resources, as a plain Prometheus gets them from the Operator."""
import json
import re

import yaml
from prometheus import ask, rules_in
from support import ROOT, wait_for


def spec_of(name):
    return yaml.safe_load((ROOT / f"kubernetes/{name}.yaml").read_text())["spec"]


def test_a_new_pod_goes_on_with_its_nodes_series_and_rules(serve, host, prometheus, tmp_path):
    groups = spec_of("prometheusrule")["groups"]
    assert [rule for group in groups for rule in group["rules"]] == rules_in("rules.yml") + rules_in("alerts.yml")
    (tmp_path / "rules.json").write_text(json.dumps({"groups": [{**group, "interval": "1s"} for group in groups]}))

    [endpoint], pod = spec_of("podmonitor")["podMetricsEndpoints"], spec_of("daemonset")["template"]
    assert spec_of("podmonitor")["selector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
    assert endpoint["port"] in [port["name"] for port in pod["spec"]["containers"][0]["ports"]]
    relabelling = re.sub("(source|target)Label", r"\1_label", json.dumps(endpoint["relabelings"]))

    def hosts_with(name):
        # The Operator sets these before a PodMonitor's own relabelling.
        labels = {"job": "ns/monitor", "namespace": "ns", "pod": name, "container": "exporter", "endpoint": "metrics"}
        target = f"127.0.0.1:{serve(*host.flags, '--no-probes', f'--storage.path={tmp_path / name}').port}"
        job = {"job_name": "podMonitor/ns/monitor/0", "scrape_interval": "1s", "honor_labels": endpoint["honorLabels"]}
        job["static_configs"] = [{"targets": [target], "labels": {**labels, "__meta_kubernetes_pod_node_name": "n1"}}]
        job["relabel_configs"] = json.loads(relabelling)
        address = prometheus(json.dumps({"scrape_configs": [job], "rule_files": ["rules.json"]}))
        wait_for(lambda: [one for one in ask(address, "targets")["activeTargets"] if one["health"] == "up"])
        wait_for(lambda: ask(address, "query", query='level:mitigation_hosts:count{job="mitigation"}')["result"])
        return [one["metric"] for one in ask(address, "query", query="up[1h]")["result"]]

    expected = [{"__name__": "up", "job": "mitigation", "instance": "n1", "namespace": "ns"}]
    assert hosts_with("exporter-x7k2p") == hosts_with("exporter-8zq4w") == expected
