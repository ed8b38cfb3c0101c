// The alerts of alerts.yml as Zabbix's triggers. dashboards/README.md says where they differ.
import { parse } from "yaml";
import { alertsFile } from "../rule_files.js";
import { inPercent, thresholds } from "../thresholds.js";
import { templateName, uuidOf } from "./builders.js";

interface Alert {
  alert: string;
  for: string;
  labels: { severity: string };
  annotations: { summary: string; first_step: string; runbook: string };
}

const alerts = (parse(alertsFile) as { groups: { rules: Alert[] }[] }).groups.flatMap(({ rules }) => rules);

const item = (key: string) => `/${templateName}/mitigation.${key}`;

// How long each alert waits is a macro, so that a host can have its own.
const waits = new Map<string, string>();
function waitOf(alert: Alert): string {
  const macro = `{$MITIGATION.FOR.${alert.alert
    .replace("Mitigation", "")
    .replace(/\B[A-Z]/g, "_$&")
    .toUpperCase()}}`;
  waits.set(macro, alert.for);
  return macro;
}

// Every value of that time passes the test, and values came before it too. With no values, count() is still known.
const throughout = (key: string, wait: string, test: string) =>
  `count(${item(key)},${wait},${test})>0 and count(${item(key)},${wait},${test})=count(${item(key)},${wait})` +
  ` and count(${item(key)},${wait}:now-${wait})>0`;

// nodata() has Zabbix look again on a timer, so that the problem ends when the item's values do.
const whileFailing = (key: string, wait: string) => `${throughout(key, wait, '"eq",0')} and nodata(${item(key)},1h)=0`;

interface Spec {
  about?: string;
  priority?: string;
  expression: (wait: () => string) => string;
}

const flaw = item('flaw["{#VULNERABILITY}"]');
const is = (pattern: string) => `find(${flaw},,"regexp","${pattern}")=1`;
const was = (pattern: string) => `find(${flaw},1d,"regexp","${pattern}")=1`;
const patchedWithin = (time: string) =>
  `count(${item("patch.time")},1h)>0 and now()-last(${item("patch.time")})<${time}`;
const daily = (what: string, key: string, shift = "") => `trend${what}(${item(key)},1d:now/d${shift})`;
const [system, user] = ["cpu[system]", "cpu[user]"];
const busy = (shift = "") => `(${daily("avg", system, shift)}+${daily("avg", user, shift)})`;
const cycles = item("syscall.cycles");

const specs: Record<string, Spec[]> = {
  MitigationLost: [
    {
      about: "{#VULNERABILITY} is vulnerable",
      priority: "HIGH",
      expression: () => `${is("^vulnerable")} and ${was("^(mitigated|partial) .(?!KVM:.*VMX disabled)")}`,
    },
    {
      about: "{#VULNERABILITY} is mitigated in part",
      priority: "WARNING",
      expression: () =>
        `${is("^partial")} and ${was("^mitigated .(?!Mitigation: PTE Inversion.$)")}` +
        ` or ${is("(VMX:|L1D) vulnerable")} and ${was("VMX:.*flush")}`,
    },
  ],
  MitigationProbesStale: [{ expression: (wait) => throughout("probes.stale", wait(), '"gt",0') }],
  MitigationCollectorDown: [
    { about: "{#ID}", expression: (wait) => whileFailing("collector[{#COLLECTOR},{#SERVER}]", wait()) },
    { about: "the profiler", expression: (wait) => whileFailing("profiler.up", wait()) },
    { about: "the history", expression: (wait) => whileFailing("history.up", wait()) },
  ],
  MitigationReloadFailed: [{ expression: (wait) => whileFailing("reload.ok", wait()) }],
  MitigationExporterDown: [{ expression: (wait) => `nodata(${item("up")},${wait()})=1` }],
  MitigationPatchRegression: [
    {
      expression: (wait) =>
        `${throughout("patch.verdict", wait(), '"eq","regression"')} and ${patchedWithin(`${thresholds.judgedDays}d`)}`,
    },
  ],
  // A trigger sees one host. `rollout --zabbix.url` holds the patched hosts against the rest.
  MitigationWaveRegression: [],
  MitigationPtiWithoutPcid: [{ expression: () => `find(${item("advice")},,"like","pti_without_pcid")=1` }],
  MitigationOverheadHigh: [
    {
      expression: (wait) =>
        `nodata(${item("overhead.low")},1h)=0 and count(${item("overhead.low")},${wait()}:now-${wait()})>0` +
        ` and avg(${item("overhead.low")},${wait()})>${inPercent(thresholds.highOverhead)}` +
        ` and avg(${item("busy")},${wait()})*last(${item("cpus")})>${inPercent(thresholds.leastBusyCores)}`,
    },
  ],
  // From trends, or the server would keep eight days of values in its cache for each host.
  MitigationSystemTimeRose: [
    {
      expression: () =>
        `${daily("count", system, "-7d")}>0 and ${daily("avg", system)}>${inPercent(thresholds.leastSystemTime)}` +
        ` and ${daily("avg", system)}>${1 + thresholds.systemTimeRise}*${daily("avg", system, "-7d")}` +
        ` and ${daily("avg", system)}*${daily("avg", user, "-7d")}` +
        `>${1 + thresholds.systemTimeRise}*${daily("avg", system, "-7d")}*${daily("avg", user)}` +
        ` and ${busy()}>${1 + thresholds.leastBusyRise}*${busy("-7d")}` +
        ` and ${busy()}*${daily("avg", user, "-7d")}>${1 + thresholds.leastBusyRise}*${busy("-7d")}*${daily("avg", user)}` +
        ` and changecount(${item("kernel")},9d)=0 and not (${patchedWithin("9d")})`,
    },
  ],
  MitigationSyscallCostRose: [
    {
      expression: () =>
        `count(${cycles},12h:now-13h)>0 and percentile(${cycles},1h,50)` +
        `>${1 + thresholds.syscallCostRise}*percentile(${cycles},1d:now-1h,50)`,
    },
  ],
};

export const triggers = alerts.flatMap((alert) => {
  const ours = specs[alert.alert];
  if (!ours) throw new Error(`the alert ${alert.alert} has no trigger`);
  return ours.map(({ about, priority, expression }) => ({
    uuid: uuidOf(`trigger ${alert.alert} ${about ?? ""}`),
    expression: expression(() => waitOf(alert)),
    name: alert.annotations.summary + (about ? `: ${about}` : ""),
    priority: priority ?? alert.labels.severity.toUpperCase(),
    description: `${alert.annotations.first_step} Runbook: ${alert.annotations.runbook}`,
    tags: [{ tag: "alert", value: alert.alert }],
  }));
});

export const waitMacros = [...waits].map(([macro, value]) => ({
  macro,
  value,
  description: "How long this must last before its trigger fires.",
}));
