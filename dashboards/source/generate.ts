// Writes the generated files into the given folder, by their paths in the repository.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fleet } from "./fleet.js";
import { hostBoard } from "./host.js";
import { patch } from "./patch.js";
import { prometheusRule } from "./prometheus_rule.js";
import { alertsFile, rulesFile } from "./rule_files.js";
import { zabbixTemplate } from "./zabbix/template.js";

function write(path: string, text: string): void {
  const target = join(process.argv[2] ?? ".", path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, text);
}

for (const [name, built] of Object.entries({ patch, host: hostBoard, fleet })) {
  write(`dashboards/grafana/${name}.json`, JSON.stringify(built, null, 2) + "\n");
}
write("dashboards/rules.yml", rulesFile);
write("dashboards/alerts.yml", alertsFile);
write("dashboards/zabbix/template.yaml", zabbixTemplate);
write("kubernetes/prometheusrule.yaml", prometheusRule);
