// The Fleet dashboard's panels on the rollout.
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

const wave = (rule: string, signal = ".+") =>
  `max by (cluster, job, signal) (last_over_time(job:mitigation_wave_${rule}{${jobs}, signal=~"${signal}"}[20m]))`;

const waveChange =
  (signal?: string): Estimate =>
  (end) =>
    end
      ? `(${wave("change:ratio", signal)} ${end === "_low" ? "-" : "+"} ${wave("margin:ratio", signal)})`
      : wave("change:ratio", signal);

// The limits are those of the alert MitigationWaveRegression and of `mitigation_exporter rollout`.
const harmed = `(${wave("change:ratio")} > ${wave("margin:ratio")} >= ${thresholds.holdingChange})`;
const unsettled = `(${waveChange()("_high")} >= ${thresholds.minChange})`;
const harmfulRise = `${inPercent(thresholds.minChange)}%`;
const enoughHosts =
  `${thresholds.fewestHosts} steady hosts patched ${thresholds.daysUntilStep} to ${thresholds.publishedDays} days ` +
  `ago, and ${thresholds.fewestHosts} unpatched`;
const compared = wave("change:ratio");
const notCompared = `(${patchedByJob} unless on (cluster, job) ${compared})`;
const worst = `topk(1, ${harmed}) or on () topk(1, ${waveChange()("_high")})`;
const jobOf = (series: string) =>
  shortened(
    reworded({ query: `label_join(topk(1, ${series}), "text", " of ", "job", "cluster")` }, { "(.*) of ": "${1}" }),
    32,
  );

export const decision = answer({
  title: "The rollout",
  description:
    `Hold: the patched hosts pay at least ${inPercent(thresholds.holdingChange)}% more than the unpatched ones of ` +
    `their job, beyond the hosts' scatter. No harm seen: +${harmfulRise} is ruled out. It leaves out unsteady hosts ` +
    "and does not know of rollbacks, so mitigation_exporter rollout has the last word. " +
    "It shows the worst of the chosen jobs.",
  width: 8,
  cases: [
    {
      headline: say`bad:Hold the next wave`,
      caption: say`In job ${jobOf(harmed)}, the same work costs patched hosts more`,
    },
    {
      headline: say`doubt:Wait`,
      caption: say`In job ${jobOf(unsettled)}, a rise of ${harmfulRise} is neither shown nor ruled out`,
    },
    {
      headline: say`doubt:Cannot tell`,
      caption: say`Job ${jobOf(notCompared)} needs ${enoughHosts}`,
    },
    {
      when: compared,
      headline: say`good:No harm seen`,
      caption: say`Confirm it with the exporter's rollout command, and go on`,
    },
    { when: total("hosts:count"), headline: say`plain:No patch seen`, caption: say`None in this time range` },
    { headline: say`doubt:No data`, caption: say`No host answers, or Prometheus lacks rules.yml` },
  ],
});

const ofWorst = (text: Text) => only(text, worst, "cluster, job, signal");

export const againstControls = answer({
  title: "Patched against unpatched hosts",
  description:
    "How much more the same load costs the median patched host, after taking off what the unpatched hosts of its job " +
    "did on the same days. The interval comes from the scatter between hosts. It shows the worst job and signal.",
  width: 7,
  cases: [
    {
      headline: ofWorst(
        say`${firstOf(each(harmed, "bad"), each(unsettled, "doubt"), each(compared, "good"))}:${change(compared)}`,
      ),
      caption: ofWorst(
        say`${reworded(labelOf(compared, "signal"), signalNames)} at equal load (${interval(change, waveChange())})`,
      ),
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

const byJob = (series: string) => `max by (cluster, job) (${series})`;
const verdicts = (verdict: string) =>
  `mitigation_patch_verdict{${hosts}, signal="overall", verdict=~"${verdict}"} == 1 ` +
  `and on (cluster, job, instance) ${patched(hosts)}`;
const changeIn = (signal: string, end: string) => `mitigation_patch_change${end}_ratio{${hosts}, signal="${signal}"}`;
const hasRegressed = eachHost(verdicts("regression"));
const regressed = `topk(${longestList}, ${among(hasRegressed, changeIn("system", ""))} or 0 * ${hasRegressed})`;
const verdictCounts = `count by (verdict) (${verdicts(".+")})`;

const eachSignal = (estimateOf: (signal: string) => Estimate): Column[] =>
  (["system", "cpu"] as const).map((signal) => ({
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
    description: "The change at equal load, with its interval. Compared is how many patched hosts it rests on.",
    width: 17,
    height: 5,
    empty: "No patch in this time range",
    rows: `${byJob(waveChange()("_high"))} or 0 * ${patchedByJob}`,
    columns: [
      { title: "Job", label: "job" },
      clusterColumn,
      {
        title: "Decision",
        text: firstOf(
          each(byJob(harmed), "bad:Hold"),
          each(byJob(unsettled), "doubt:Wait"),
          each(byJob(compared), "good:No harm seen"),
          each(patchedByJob, "doubt:Cannot tell"),
        ),
        width: 125,
        style: toned,
      },
      { title: "Patched", expr: patchedByJob, width: 80 },
      { title: "Compared", expr: byJob(wave("hosts:count")), width: 95 },
      ...eachSignal((signal) => (end) => byJob(waveChange(signal)(end))),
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
