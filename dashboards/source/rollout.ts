// The Fleet dashboard's panels on the rollout. They warn and never clear it, as rules do not see every host's fate.
import * as units from "@grafana/grafana-foundation-sdk/units";
import { answer, chart, table, toned } from "./panels.js";
import type { Column } from "./panels.js";
import { among, clusterColumn, eachHost, hostColumns, hosts, jobs, longestList, total } from "./scope.js";
import {
  change,
  each,
  figure,
  firstOf,
  interval,
  labelOf,
  only,
  percent,
  reworded,
  say,
  shortened,
  withInterval,
} from "./text.js";
import type { Estimate, Text } from "./text.js";
import { inPercent, thresholds } from "./thresholds.js";
import { signalNames, verdictWords } from "./verdict.js";

// Every panel counts the same hosts as patched.
const patched = (scope: string) => eachHost(`time() - mitigation_patch_timestamp_seconds{${scope}} < $__range_s`);
const patchedByJob = `count by (cluster, job) (${patched(jobs)})`;

const wave = (rule: string, signal = "") =>
  `max by (cluster, job) (last_over_time(job:mitigation_wave_${rule}{${jobs}, signal="${signal}"}[20m]))`;

const waveChange =
  (signal: string): Estimate =>
  (end) =>
    end
      ? `(${wave("change:ratio", signal)} ${end === "_low" ? "-" : "+"} ${wave("margin:ratio", signal)})`
      : wave("change:ratio", signal);

// These two are what the alert MitigationWaveRegression fires on.
const hurtChange = wave("hurt_change:ratio");
const harm = wave("harm:ratio", "cpu");

const hurtHosts = wave("hurt_hosts:count");
const compared = wave("hosts_so_far:count");
const notCompared = `(${patchedByJob} unless ${compared})`;
const enoughHosts = `${thresholds.fewestHosts} steady hosts patched over 4 hours ago, and ${thresholds.fewestHosts} unpatched`;
const jobOf = (series: string) =>
  shortened(
    reworded({ query: `label_join(topk(1, ${series}), "text", " of ", "job", "cluster")` }, { "(.*) of ": "${1}" }),
    32,
  );

export const warning = answer({
  title: "The rollout",
  description:
    `Hold: some patched hosts pay ${inPercent(thresholds.hurtChange)}% more than the unpatched ones of their job, ` +
    `or after ${thresholds.daysUntilStep} days the median one pays ${inPercent(thresholds.holdingChange)}% more. ` +
    "No warning does not mean go: this does not see hosts that are unsteady, silent, drained or replaced. " +
    "Only mitigation_exporter rollout can say go. It shows the worst of the chosen jobs.",
  width: 8,
  cases: [
    {
      headline: say`bad:Hold the next wave`,
      caption: say`In job ${jobOf(`${hurtChange} or ${harm}`)}, the same work costs patched hosts more`,
    },
    {
      headline: say`doubt:Cannot tell`,
      caption: say`Job ${jobOf(notCompared)} needs ${enoughHosts}`,
    },
    {
      when: compared,
      headline: say`plain:No warning`,
      caption: say`Only the exporter's rollout command can say go`,
    },
    { when: total("hosts:count"), headline: say`plain:No patch seen`, caption: say`None in this time range` },
    { headline: say`doubt:No data`, caption: say`No host answers, or Prometheus lacks rules.yml` },
  ],
});

const ofWorst = (series: string, text: Text) => only(text, `topk(1, ${series})`, "cluster, job");
const ofMedianHost = (series: string, tone: string) => ({
  headline: ofWorst(series, say`${tone}:${change(waveChange("cpu")(""))}`),
  caption: ofWorst(series, say`All CPU time at equal load (${interval(change, waveChange("cpu"))})`),
});

export const againstControls = answer({
  title: "Patched against unpatched hosts",
  description:
    "How much more the same load costs, after taking off what the unpatched hosts of the job did at the same time. " +
    "It is the median of the hurt hosts, if there are any. Otherwise it is that of all patched hosts, with an " +
    "interval from their scatter. It shows the worst job.",
  width: 7,
  cases: [
    {
      headline: ofWorst(hurtChange, say`bad:${change(hurtChange)}`),
      caption: ofWorst(
        hurtChange,
        say`All CPU time at equal load, on ${figure(hurtHosts)} of ${figure(compared)} hosts`,
      ),
    },
    ofMedianHost(harm, "bad"),
    ofMedianHost(waveChange("cpu")("_high"), "plain"),
    {
      when: compared,
      headline: say`plain:No figure yet`,
      caption: say`A small cost takes ${String(thresholds.daysUntilStep)} days to show here`,
    },
  ],
});

export const progress = answer({
  title: "Progress",
  description: "The hosts that got a new kernel or microcode in this time range. One with no history never counts.",
  width: 5,
  cases: [
    {
      headline: say`${figure(`sum(${patchedByJob}) or vector(0)`)} of ${figure(total("hosts:count"))}`,
      caption: say`Hosts patched in this time range`,
    },
  ],
});

const verdicts = (verdict: string) =>
  `mitigation_patch_verdict{${hosts}, signal="overall", verdict=~"${verdict}"} == 1 ` +
  `and on (cluster, job, instance) ${patched(hosts)}`;
const changeIn = (signal: string, end: string) => `mitigation_patch_change${end}_ratio{${hosts}, signal="${signal}"}`;
const hasRegressed = eachHost(verdicts("regression"));
const regressed = `topk(${longestList}, ${among(hasRegressed, changeIn("cpu", ""))} or 0 * ${hasRegressed})`;
const verdictCounts = `count by (verdict) (${verdicts(".+")})`;

const eachSignal = (estimateOf: (signal: string) => Estimate): Column[] =>
  (["cpu", "system"] as const).map((signal) => ({
    title: signalNames[signal],
    text: withInterval(change, estimateOf(signal)),
    width: 185,
  }));

const byLevel = "cpu_model, kernel, microcode";
const callsByLevel =
  `topk by (cluster, job, instance) (1, instance:mitigation_level:info{${jobs}}) * on (cluster, job, instance) group_left () ` +
  eachHost(`mitigation_probe_quiet_seconds{${jobs}, probe="syscall"}`);
// A CPU may not tell its model or its microcode, and Grafana's merge needs both labels on every series.
const labelled = (series: string) =>
  ["cpu_model", "microcode"].reduce(
    (sofar, label) => `label_replace(${sofar}, "${label}", "–", "${label}", "")`,
    series,
  );

export const rolloutPanels = [
  chart({
    title: "Hosts on each kernel",
    description: "A new microcode alone does not show here. The table of patch levels has it.",
    width: 7,
    height: 6,
    unit: units.Short,
    stacked: true,
    queries: [{ name: "{{kernel}}", expr: total("hosts:count", "kernel") }],
  }),
  table({
    title: "Patched against unpatched hosts, by job",
    description:
      "Compared is how many patched hosts are held against unpatched ones. The changes are the median host's at " +
      `equal load, with their intervals, from ${thresholds.daysUntilStep} days after its patch.`,
    width: 17,
    height: 5,
    empty: "No patch in this time range",
    rows: `1 + (${hurtChange} or ${harm}) or ${waveChange("cpu")("_high")} or 0 * ${patchedByJob}`,
    columns: [
      { title: "Job", label: "job" },
      clusterColumn,
      {
        title: "Warning",
        text: firstOf(
          say`bad:Hold: ${figure(hurtHosts)} hurt`,
          each(harm, "bad:Hold"),
          each(compared, "plain:No warning"),
          each(patchedByJob, "doubt:Cannot tell"),
        ),
        width: 125,
        style: toned,
      },
      { title: "Patched", expr: patchedByJob, width: 80 },
      { title: "Compared", expr: compared, width: 95 },
      ...eachSignal(waveChange),
    ],
  }),
  table({
    title: "Hosts that regressed",
    description: `Up to ${longestList} of those, with their changes at equal load and the 95% intervals.`,
    width: 17,
    height: 7,
    empty: "None in this time range",
    rows: regressed,
    columns: [...hostColumns("patch"), ...eachSignal((signal) => (end) => among(regressed, changeIn(signal, end)))],
  }),
  table({
    title: "Each host's own verdict",
    description:
      "Of the hosts that were patched in this time range. " +
      `Unchanged means by less than ${inPercent(thresholds.unchanged)}%.`,
    width: 7,
    height: 6,
    empty: "No patch in this time range",
    rows: verdictCounts,
    columns: [
      { title: "Verdict", text: reworded(labelOf(verdictCounts, "verdict"), verdictWords), style: toned },
      { title: "Hosts", expr: verdictCounts },
    ],
  }),
  table({
    title: "Patch levels",
    description:
      "The share of busy CPU time that mitigations take now also follows the workload. The median cost of a system " +
      "call does not.",
    width: 24,
    height: 7,
    rows: labelled(total("hosts:count", byLevel)),
    columns: [
      { title: "CPU model", label: "cpu_model" },
      { title: "Kernel", label: "kernel", width: 270 },
      { title: "Microcode", label: "microcode", width: 120 },
      { title: "Hosts", expr: labelled(total("hosts:count", byLevel)), width: 80 },
      {
        title: "System call",
        expr: labelled(`quantile by (${byLevel}) (0.5, ${callsByLevel})`),
        unit: units.Seconds,
        width: 115,
      },
      {
        title: "Share of busy CPU time",
        text: withInterval(percent, (end) =>
          labelled(`${total(`overhead${end}_cores:sum`, byLevel)} / ${total("busy_cores:sum", byLevel)}`),
        ),
        width: 210,
      },
    ],
  }),
];
