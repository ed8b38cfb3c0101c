import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import * as units from "@grafana/grafana-foundation-sdk/units";
import { board, host, patchesOfHost, urlOf } from "./board.js";
import { causes } from "./kernel_time.js";
import { answer, band, chart, coloured, dashed, date, linked, table, thickness } from "./panels.js";
import { toned, worded, wrapped } from "./panels.js";
import type { Column, Query } from "./panels.js";
import { change, firstOf, interval, only, say, withInterval } from "./text.js";
import { inPercent, thresholds } from "./thresholds.js";
import { changeIn, signalNames, toneOf, verdictOn, withoutVerdict, wordOf } from "./verdict.js";

const nothingToCompare = "Nothing to compare";
const workload = ["cpu", "system", "tps", "iops", "disk_latency", "steal"];
const ofWorkload = `signal=~"${workload.join("|")}"`;
const ofProbes = `signal!~"overall|${workload.join("|")}"`;

const probeNames = {
  syscall: "System call",
  context_switch: "Context switch",
  page_fault: "Page fault",
  tcp_round_trip: "TCP round trip",
  tlb_refill: "TLB refill",
  indirect_branch: "Indirect branch",
  verw: "Clearing CPU buffers",
  ssbd: "Code under SSBD",
};

const isProvisional = `mitigation_patch_provisional{${host}} == 1`;
const hasRegressed = verdictOn("overall", "regression");
const isHarmless = verdictOn("overall", "unchanged|improvement");

// As in the alert MitigationPatchRegression.
const controls = `max by (signal) (last_over_time(instance:mitigation_controls_step:ratio{${host}}[20m]))`;
const lowEnds = `max by (signal) (mitigation_patch_change_low_ratio{${host}})`;
const controlsRoseToo =
  `max(${controls}) >= ${thresholds.holdingChange} ` + `unless on () ${lowEnds} > clamp_min(${controls}, 0)`;
const controlsStep = change(`max(${controls})`);

const noGo = "One host cannot clear a rollout: only the exporter's rollout command can";

const nextStep = answer({
  title: "What to do",
  description:
    "One host cannot tell a patch from a release on the same day. With rules.yml and three steady, unpatched hosts " +
    "in its job, it is held against those.",
  width: 17,
  cases: [
    {
      when: `${hasRegressed} and on () (${controlsRoseToo})`,
      headline: say`doubt:Look for another cause`,
      caption: say`Unpatched hosts of this job moved by ${controlsStep} over the same days, so it may not be the patch`,
    },
    {
      when: hasRegressed,
      headline: say`plain:Hold the rollout`,
      caption: firstOf(
        say`Unpatched hosts of this job moved by ${controlsStep} over the same days, so the patch is the likely cause`,
        say`There are no unpatched hosts to compare with, so check that no release landed on the same day`,
      ),
    },
    {
      when: verdictOn("overall", "inconclusive"),
      headline: say`plain:Wait`,
      caption: say`The data cannot tell. The exporter's own page says what would settle it`,
    },
    {
      when: `${isHarmless} and on () ${isProvisional}`,
      headline: say`plain:Nothing on this host so far`,
      caption: say`Look again when the verdict is final. ${noGo}`,
    },
    {
      when: isHarmless,
      headline: say`plain:Nothing on this host`,
      caption: say`${noGo}`,
    },
    {
      when: `mitigation_history_up{${host}} == 1`,
      headline: say`plain:Nothing`,
      caption: say`A verdict appears here within hours of a new kernel or microcode`,
    },
    { headline: say`plain:Check the exporter`, caption: say`It must run and keep a history to judge a patch` },
  ],
});

function changeAnswer(signal: string, title: string, description: string) {
  const headline = say`${toneOf(verdictOn(signal))}:${change(changeIn(signal)(""))}`;
  const caption = say`95% interval: ${interval(change, changeIn(signal))}`;
  return answer({ title, description, width: 6, cases: [{ headline, caption }] });
}

// The patch is the last one at the chart's end, and not the last one at each point.
const daysSincePatch = `(time() - max(mitigation_patch_timestamp_seconds{${host}} @ end())) / 86400`;
const afterPatch = (series: string) => `${series} and on () ${daysSincePatch} >= 0`;

function costAtEqualLoad(signal: "system" | "cpu") {
  const daily = `max(mitigation_cost_at_equal_load_ratio{${host}, signal="${signal}"}) - 1`;
  const verdict = (end: string) =>
    afterPatch(`max(mitigation_patch_change${end}_ratio{${host}, signal="${signal}"} @ end())`);
  return chart({
    title: `${signalNames[signal]} for the same work, day by day`,
    description:
      "How much more the same load costs than in the first week of the " +
      `${thresholds.daysBefore + thresholds.publishedDays} days before. The line takes up to two days to follow a ` +
      `step. It ends ${thresholds.publishedDays} days after the patch, as that first week would then reach past the ` +
      "patch.",
    width: 12,
    height: 9,
    unit: units.PercentUnit,
    softRange: [-0.1, 0.1],
    empty: "Needs a few days of history",
    queries: [
      ...band("Change since the patch, with its 95% interval", "blue", verdict, [dashed, thickness(1)]),
      {
        name: "This host",
        expr: `${daily} unless on () ${daysSincePatch} > ${thresholds.publishedDays}`,
        style: [coloured("orange")],
      },
    ],
  });
}

function comparison(signals: string, averages: Pick<Column, "unit" | "decimals">): Column[] {
  const each = (metric: string, more = "") =>
    `max by (signal) (mitigation_patch_${metric}{${host}, ${signals}${more}})`;
  const verdicts = `max by (signal, verdict) (mitigation_patch_verdict{${host}, ${signals}} == 1)`;
  return [
    { title: "Before", expr: each("average", ', window="before"'), ...averages },
    { title: "After", expr: each("average", ', window="after"'), ...averages },
    { title: "Plain change", text: change(each("raw_change_ratio")) },
    {
      title: "Like for like (95% interval)",
      text: withInterval(change, (end) => each(`change${end}_ratio`)),
      width: 260,
    },
    { title: "Verdict", text: wordOf(verdicts), style: toned },
  ];
}

const judged = (signals: string) => `group by (signal) (mitigation_patch_verdict{${host}, ${signals}})`;

// `rolling` is given the range, with its offset. `toUnit` turns the exporter's averages into the chart's unit.
function overlay(signal: string, rolling: (range: string) => string, toUnit = "", name = "This host"): Query[] {
  const weekBefore = [0, 1, 2]
    .map((week) => `(${rolling(`[$window] offset ${week + 1}w`)} and on () floor(${daysSincePatch} / 7) == ${week})`)
    .join(" or ");
  const average = (window: string) =>
    `max(mitigation_patch_average{${host}, signal="${signal}", window="${window}"} @ end())${toUnit}`;
  const [past, present] = [coloured("#8e8e9a"), coloured("orange")];
  return [
    { name: "Mean before", expr: average("before"), style: [past, dashed, thickness(1)] },
    { name: "Week before", expr: weekBefore, style: [past] },
    { name: "Mean after", expr: afterPatch(average("after")), style: [present, dashed, thickness(1)] },
    { name, expr: rolling("[$window]"), style: [present] },
  ];
}

const meanOf =
  (metric: string, more = "") =>
  (range: string) =>
    `sum(avg_over_time(${metric}{${host}${more}}${range}))`;

// Until there is a comparison to choose one, the highest rate stands in.
const load = (range: string) => {
  const rates = `avg_over_time(mitigation_work_per_second{${host}}${range})`;
  const chosen = `mitigation_patch_load_info{${host}} @ end()`;
  const named = `label_join(${rates} and on (source, server, unit) ${chosen}, "load", " ", "source", "server", "unit")`;
  const highest = `label_replace(max(${rates}), "load", "The highest rate of work", "", "")`;
  return `(sum by (load) (${named}) or (${highest} unless on () ${chosen}))`;
};

const latency = (range: string) =>
  `(sum(rate(mitigation_disk_operation_seconds_total{${host}}${range})) > 0) / ` +
  `(sum(rate(mitigation_disk_operations_total{${host}}${range})) > 0)`;

const overlaid =
  "The grey line repeats the week before the patch, weekday on weekday, while Prometheus still holds it. " +
  "The dashes are the exporter's own averages, and always show.";

export const patch = board({
  name: "patch",
  description: "What the last kernel or microcode patch cost one host.",
  from: `now-${thresholds.comparedDays}d`,
  variables: [
    new dashboard.CustomVariableBuilder("window")
      .label("Rolling average")
      .values("1h,6h,1d")
      .current({ text: "1d", value: "1d" }),
  ],
  patches: patchesOfHost,
  opening: [
    answer({
      title: "The last patch",
      description:
        "The verdict comes from system time and all CPU time at equal load, and from throughput if the host is " +
        `saturated. Unchanged means by less than ${inPercent(thresholds.unchanged)}%. It is provisional until the ` +
        "window after the patch is full.",
      width: 6,
      cases: [
        {
          headline: wordOf(verdictOn("overall")),
          caption: firstOf(only(say`Provisional: more data will come`, isProvisional), say`The verdict is final`),
        },
        ...withoutVerdict,
      ],
    }),
    changeAnswer("cpu", "All CPU time at equal load", "How much more CPU time the same load takes now."),
    changeAnswer("system", "System time at equal load", "How much more kernel time the same load takes now."),
    changeAnswer(
      "tps",
      "Headroom: work at equal CPU time",
      "How much more work the same CPU time does now. On a saturated host, this is the change in throughput.",
    ),
    nextStep,
    date({
      title: "Patched",
      description: "When the exporter first saw the new kernel or microcode. Click to start the charts there.",
      width: 7,
      seconds: `max(mitigation_patch_timestamp_seconds{${host}})`,
      link: linked("From the patch on", urlOf("patch") + "?${__all_variables}&from=${__value.raw}&to=now"),
    }),
    costAtEqualLoad("cpu"),
    costAtEqualLoad("system"),
    causes,
  ],
  sections: {
    "What the verdict rests on": [
      table({
        title: "What changed",
        description:
          "The kernel, microcode, boot flags and mitigations that changed. Then the confounders: whatever else may " +
          "explain a change, or hide one. Each of those has already widened the intervals. A long list scrolls.",
        width: 24,
        height: 6,
        empty: nothingToCompare,
        rows:
          `2 * group by (change) (mitigation_patch_detail_info{${host}}) or group by (change) (label_replace(` +
          `mitigation_patch_confounder_info{${host}}, "change", "Besides the patch: $1", "confounder", "(.*)"))`,
        columns: [{ title: "Change", label: "change", style: [wrapped] }],
      }),
      table({
        title: "Before and after",
        description:
          "The plain change is that of the averages, which traffic moves too. Like for like takes traffic out, and " +
          "has its 95% interval. For the load, it is the headroom.",
        width: 24,
        empty: nothingToCompare,
        rows: workload.map((signal, index) => `${judged(`signal="${signal}"`)} - ${index}`).join(" or "),
        columns: [
          {
            title: "Signal",
            label: "signal",
            width: 200,
            style: [
              worded({
                system: "System time, %",
                cpu: "All CPU time, %",
                tps: "Load, and its headroom",
                iops: "IOPS",
                disk_latency: "I/O latency, ms",
                steal: "Steal, %",
              }),
            ],
          },
          ...comparison(ofWorkload, { unit: units.Short }),
        ],
      }),
      table({
        title: "Probes, which explain the verdict and do not decide it",
        description:
          "The cost of one operation. Like for like is at an equal clock speed. The probes answer within " +
          "minutes of the reboot.",
        width: 24,
        height: 10,
        empty: nothingToCompare,
        rows: `max by (signal) (mitigation_patch_change_ratio{${host}, ${ofProbes}}) or 0 * ${judged(ofProbes)}`,
        columns: [
          { title: "Probe", label: "signal", width: 200, style: [worded(probeNames)] },
          ...comparison(ofProbes, { unit: units.Seconds }),
        ],
      }),
    ],
    "The week before against the weeks after: plain averages, which traffic moves too": [
      chart({
        title: "Load",
        description: `The work a second that the comparison goes by. --compare.load chooses another. ${overlaid}`,
        width: 8,
        unit: units.Short,
        empty: "No source of work",
        queries: overlay("tps", load, "", "{{load}}"),
      }),
      chart({
        title: "System time",
        description: `Share of the host's CPU time, with interrupts. ${overlaid}`,
        width: 8,
        unit: units.PercentUnit,
        queries: overlay("system", meanOf("mitigation_cpu_ratio", ', mode=~"system|irq|softirq"'), " / 100"),
      }),
      chart({
        title: "Steal",
        description: `Share of the host's CPU time that the hypervisor gave to others. ${overlaid}`,
        width: 8,
        unit: units.PercentUnit,
        queries: overlay("steal", meanOf("mitigation_cpu_ratio", ', mode="steal"'), " / 100"),
      }),
      chart({
        title: "IOPS",
        description: `Reads and writes a second. ${overlaid}`,
        width: 8,
        unit: units.IOOpsPerSecond,
        queries: overlay("iops", meanOf("mitigation_disk_operations_per_second")),
      }),
      chart({
        title: "I/O latency",
        description: `Mean time of a read or write, queueing included. ${overlaid}`,
        width: 8,
        unit: units.Seconds,
        queries: overlay("disk_latency", latency, " / 1000"),
      }),
      chart({
        title: "Cost of a system call",
        description: `A call that does nothing, when the host is quiet. Traffic does not move it. ${overlaid}`,
        width: 8,
        unit: units.Seconds,
        queries: overlay("syscall", meanOf("mitigation_probe_quiet_seconds", ', probe="syscall"')),
      }),
    ],
  },
});
