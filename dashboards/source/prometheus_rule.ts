// The recording rules and the alerts, as one resource for the Prometheus Operator.
import { parse, stringify } from "yaml";
import { generatedNotice } from "./repository.js";
import { alertsFile, rulesFile } from "./rule_files.js";

const groupsIn = (text: string) => (parse(text) as { groups: unknown[] }).groups;

export const prometheusRule =
  generatedNotice("dashboards/rules.yml and alerts.yml") +
  stringify(
    {
      apiVersion: "monitoring.coreos.com/v1",
      kind: "PrometheusRule",
      metadata: { name: "mitigation-exporter" },
      spec: { groups: [...groupsIn(rulesFile), ...groupsIn(alertsFile)] },
    },
    { lineWidth: 0 },
  );
