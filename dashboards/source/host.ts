import * as units from "@grafana/grafana-foundation-sdk/units";
import { board, host, patchesOfHost } from "./board.js";
import { kernelTime } from "./kernel_time.js";
import { answer, band, chart, coloured, dashed, noData, table, toned, worded, wrapped } from "./panels.js";
import { asLabel, change, cores, each, figure, firstOf, interval, labelOf, only, percent } from "./text.js";
import { reworded, say, takenFrom, withInterval } from "./text.js";
import type { Estimate, Text } from "./text.js";
import { changeIn, signalNames, verdictOn, withoutVerdict, wordOf } from "./verdict.js";

const noFigure = "No figure";
const noAnswer = "The exporter does not answer";
const isUp = `group(mitigation_exporter_build_info{${host}})`;
const busy = 'mode!~"idle|iowait|steal"';
const overhead: Estimate = (end) => `max(mitigation_overhead${end}_ratio{${host}})`;
const overheadCores: Estimate = (end) =>
  `${overhead(end)} * sum(mitigation_cpu_ratio{${host}, ${busy}}) * max(mitigation_cpus_online{${host}})`;
const unpriced = `mitigation_overhead_unpriced_info{${host}}`;
const alwaysOn = `(mitigation_mechanism_active{${host}} == 1 or mitigation_other_mechanism_info{${host}})`;
const restsOn = (label: string, more = "") => `topk(1, group by (${label}) (mitigation_overhead_info{${host}${more}}))`;
const basis = reworded(takenFrom(restsOn("basis"), "basis"), {
  modelled: "Estimated, not measured",
  calibrated: "Estimated from a reference host's timings",
  measured: "Measured against a boot without mitigations",
});
const evidence = `max by (evidence) (mitigation_overhead_evidence_ratio{${host}}) / scalar(${overhead("")} > 0) >= 0`;
const flaws = (state: string) => `mitigation_vulnerability_info{${host}, state=~"${state}"}`;
const openFlaws = figure(`count(${flaws("vulnerable")})`);
const doubtfulFlaws = figure(`count(${flaws("partial|unknown")})`);
const cpuOf = (metric: string) => `sum(rate(${metric}{${host}}[$__rate_interval]))`;

// Grafana's merge would give the figures of a series without the label to every row that has one.
const withServer = (series: string) => `label_replace(${series}, "server", "(unnamed)", "server", "")`;
const ofWork = (metric: string) => `max by (source, server, unit) (mitigation_work_${metric}{${host}})`;
const hasCpuTime = `last_over_time(mitigation_work_unit_cpu_seconds{${host}}[$__range] @ end())`;
const workName = "{{source}} {{server}} {{unit}}";
const microseconds = (seconds: string) => figure(`1e6 * ${seconds}`, 0.1);

const collectors = `mitigation_collector_up{${host}}`;
const workingCollectors = say`${figure(`sum(${collectors})`)} of ${figure(`count(${collectors})`)}`;
const failing = `group by (collector, server) (${collectors} == 0)`;
const failingName = reworded(
  { query: `label_join(${failing}, "text", ":", "collector", "server")` },
  { "(.*):": "${1}" },
);
const seePage = "The exporter's page has the cause";
const troubles: [trouble: Text, remedy: string][] = [
  [say`bad:The collector ${failingName} is failing`, seePage],
  [each(`mitigation_history_up{${host}} == 0`, "bad:The history is failing"), seePage],
  [each(`mitigation_profiler_up{${host}} == 0`, "bad:The profiler is failing"), seePage],
  [say`bad:The probe ${labelOf(`mitigation_probe_up{${host}} == 0`, "probe")} is failing`, seePage],
  [each(`mitigation_config_last_reload_successful{${host}} == 0`, "bad:Changed settings were not read"), seePage],
  [each(verdictOn("overall", "regression"), "bad:The last patch is a regression"), "Open the Patch dashboard"],
  [
    firstOf(say`bad:Flaws that are open: ${openFlaws}`, say`doubt:Flaws that may be partly open: ${doubtfulFlaws}`),
    "See the table of flaws below",
  ],
  [say`doubt:Mitigations without a price: ${figure(`count(${unpriced})`)}`, "Expect a cost that is not shown"],
  [each(restsOn("method", ', method="system_time"'), "doubt:The interval is wide"), "Let the profiler run"],
];
const troubleRow = (trouble: Text, remedy: string) =>
  `group by (trouble, remedy) (label_replace(${asLabel(trouble, "trouble")}, "remedy", "${remedy}", "", ""))`;

const advice = {
  boot_flags_may_expose: "Check the boot flags: they may give up some default protection",
  pti_without_pcid: "Expose PCID to this host: without it, PTI is far dearer",
  legacy_ibrs: "Replace legacy IBRS with a cheaper protection",
  missing_microcode: "Update the microcode: a mitigation lacks it",
  smt_exposed: "If this host runs untrusted code, turn SMT off",
  smt_off: "SMT is off, and the lost threads are not in the figure",
  syscall_heavy_service: "Have the dearest service make fewer, larger system calls",
  slow_clock_source: "Find out why the clock source is slow: reading the time takes a system call",
  many_connections: "Pool PostgreSQL's many short connections",
  small_commits: "Group PostgreSQL's small commits",
  tiny_reads: "Cache PostgreSQL's many tiny reads",
  open_flaws: "Look for a fix: the kernel does not fully protect against some flaw",
  unknown_flaws: "Ask the vendor or provider: the kernel cannot tell if a flaw is mitigated",
  none: "No advice",
};
const adviceAmong = (names: string) => `group by (advice) (mitigation_advice_info{${host}, advice=~"${names}"})`;
// The flaws come last, as two panels beside this one already tell of them.
const adviceRows =
  `2 * ${adviceAmong(".*boot_flags.*")} or 0 * ${adviceAmong("open_flaws|unknown_flaws")} ` + `or ${adviceAmong(".+")}`;

const mechanisms = Object.fromEntries(
  Object.entries({
    pti: "switches page tables on each kernel entry",
    verw: "clears CPU buffers on each kernel exit",
    ibrs: "restricts branch prediction on each entry",
    eibrs: "restricts branch prediction, set once",
    retpoline: "replaces the kernel's indirect branches",
    return_thunk: "replaces the kernel's returns",
    call_depth_tracking: "refills the return stack",
    bhi_loop: "clears branch history on each entry",
    ibpb_entry: "flushes the predictor on each entry",
    ibpb_always: "flushes the predictor on each switch",
    stibp_always: "keeps SMT siblings' predictions apart",
    ssbd_always: "stops store bypass in all code",
  }).map(([name, meaning]) => [name, `${name}: ${meaning}`]),
);

const withFloors = {
  syscall: "System call",
  context_switch: "Context switch",
  page_fault: "Page fault",
  tcp_round_trip: "TCP round trip",
};

const againstFloor = ([probe, title]: [string, string]) => {
  const of = (metric: string) => `max(${metric}{${host}, probe="${probe}"})`;
  return chart({
    title,
    description:
      "One operation here, against the estimate of what it would take without mitigations. Quiet is its time when " +
      "nothing disturbs it. Only the system call has that estimate without a reference file or an unmitigated boot.",
    width: 6,
    height: 7,
    unit: units.Seconds,
    empty: "The probe has no timing",
    queries: [
      ...band("Unmitigated", "green", (end) => of(`mitigation_probe_floor${end}_seconds`)),
      { name: "Typical", expr: of("mitigation_probe_operation_seconds"), style: [coloured("yellow")] },
      { name: "Quiet", expr: of("mitigation_probe_quiet_seconds"), style: [coloured("orange")] },
    ],
  });
};

export const hostBoard = board({
  name: "host",
  description: "Which mitigations are on in one host, and what they cost its workload.",
  from: "now-24h",
  patches: patchesOfHost,
  opening: [
    answer({
      title: "Mitigations' share of busy CPU time",
      description:
        "Their share of the CPU time that was busy in the last minute, with its interval. Without a reference file or " +
        "a boot without mitigations to hold it against, it is modelled: it adds up a price for each mitigation.",
      width: 9,
      cases: [
        {
          headline: say`cost:${percent(overhead(""))}`,
          caption: say`Interval: ${interval(percent, overhead)}. ${firstOf(basis, say`Estimated`)}`,
        },
        { when: unpriced, headline: say`doubt:${noFigure}`, caption: say`The host is idle, or has no prices` },
        { when: isUp, headline: say`plain:${noFigure}`, caption: say`The host is idle, or a collector fails` },
        noData,
      ],
    }),
    answer({
      title: "In cores, now",
      description: "That share of the cores that are busy now. The Fleet dashboard has the month, and the money.",
      width: 4,
      cases: [
        { headline: say`cost:${cores(overheadCores(""))}`, caption: say`Interval: ${interval(cores, overheadCores)}` },
      ],
    }),
    answer({
      title: "CPU flaws",
      description:
        "Open flaws are those that the kernel calls vulnerable. Those in doubt are mitigated in part, or the kernel " +
        "does not know. The table of flaws has its own words.",
      width: 5,
      cases: [
        {
          headline: say`bad:${openFlaws} open`,
          caption: firstOf(say`${doubtfulFlaws} more may be partly open`, say`The table of flaws names them`),
        },
        { headline: say`doubt:${doubtfulFlaws} in doubt`, caption: say`Partly mitigated, or not known` },
        {
          when: `mitigation_advice_info{${host}, advice="boot_flags_may_expose"}`,
          headline: say`doubt:In doubt`,
          caption: say`Check the boot flags`,
        },
        {
          when: flaws(".+"),
          headline: say`good:None open`,
          caption: say`${figure(`count(${flaws("mitigated")}) or vector(0)`)} mitigated`,
        },
        { when: isUp, headline: say`doubt:Not known`, caption: say`The kernel's list was not read` },
        noData,
      ],
    }),
    answer({
      title: "The last patch",
      description: "The verdict, and a change at equal load that decided it. The Patch dashboard has the rest.",
      width: 6,
      cases: [
        {
          headline: wordOf(verdictOn("overall")),
          caption: firstOf(
            ...Object.entries(signalNames).map(([signal, name]) =>
              only(
                say`${name} ${withInterval(change, changeIn(signal))}`,
                `${verdictOn(signal)} and ${verdictOn("overall")}`,
              ),
            ),
            say`See the Patch dashboard`,
          ),
        },
        ...withoutVerdict,
      ],
    }),
    table({
      title: "Trouble",
      description: "Whatever is failing, open or unknown on this host, with the worst first. A long list scrolls.",
      width: 12,
      height: 5,
      empty: noAnswer,
      rows:
        `(${troubles.map(([trouble, remedy], index) => `${troubleRow(trouble, remedy)} - ${index}`).join(" or ")}) ` +
        `or on () ${troubleRow(each(isUp, "good:Nothing is wrong"), "Nothing")}`,
      columns: [
        { title: "What is wrong", label: "trouble", style: toned },
        { title: "What to do", label: "remedy", width: 260 },
      ],
    }),
    table({
      title: "Advice",
      description:
        "How to be safer, or to pay less. None of it turns a protection off. The exporter's page has the evidence, " +
        "and the cost at stake. A long list scrolls.",
      width: 12,
      height: 5,
      empty: noAnswer,
      rows: `(${adviceRows}) or on () ${asLabel(each(isUp, "none"), "advice")}`,
      columns: [{ title: "What would help", label: "advice", style: [worded(advice)] }],
    }),
  ],
  sections: {
    "Where the cost goes, as a share of busy CPU time": [
      chart({
        title: "In all",
        description: "The share of busy CPU time that mitigations take. Gaps are idle time.",
        width: 8,
        unit: units.PercentUnit,
        empty: noFigure,
        queries: band("Estimate, with its interval", "blue", overhead),
      }),
      chart({
        title: "By mechanism",
        description: "The estimate, split by what the kernel does. other is what cannot be split.",
        width: 8,
        unit: units.PercentUnit,
        stacked: true,
        empty: noFigure,
        queries: [
          {
            name: "{{mechanism}}",
            expr:
              `(sum by (mechanism) (rate(mitigation_overhead_cpu_seconds_total{${host}}[$__rate_interval])) > 0) / ` +
              `on () group_left () sum(rate(mitigation_cpu_seconds_total{${host}, ${busy}}[$__rate_interval])) ` +
              `and on () mitigation_overhead_ratio{${host}}`,
          },
        ],
      }),
      chart({
        title: "By service",
        description:
          "The part that each systemd unit or container pays. other is all but the dearest five. It takes both a " +
          "figure and the profiler.",
        width: 8,
        unit: units.PercentUnit,
        stacked: true,
        empty: "No figure for any service",
        queries: [{ name: "{{service}}", expr: `max by (service) (mitigation_service_overhead_ratio{${host}})` }],
      }),
    ],
    "Where the kernel's time goes, as a share of busy CPU time": kernelTime,
    "What is on": [
      table({
        title: "Flaws that affect this CPU",
        description: "The state of each, with the open ones first, and the kernel's own words.",
        width: 15,
        height: 12,
        empty: "None listed",
        rows: ["vulnerable", "partial", "unknown", "mitigated"]
          .map((state, index) => `group by (vulnerability, status) (${flaws(state)}) - ${index}`)
          .join(" or "),
        columns: [
          { title: "Flaw", label: "vulnerability", width: 200 },
          {
            title: "State",
            text: reworded(
              takenFrom(`group by (vulnerability, state) (${flaws("vulnerable|partial|unknown|mitigated")})`, "state"),
              {
                vulnerable: "bad:Vulnerable",
                partial: "doubt:Partial",
                unknown: "doubt:Unknown",
                mitigated: "good:Mitigated",
              },
            ),
            width: 105,
            style: toned,
          },
          { title: "The kernel says", label: "status", style: [wrapped] },
        ],
      }),
      table({
        title: "Mechanisms",
        description: "What the kernel does all the time. The cost of one without a price is in no figure or interval.",
        width: 9,
        height: 6,
        empty: "None known",
        rows:
          `2 * group by (mechanism) (label_replace(${unpriced}, "mechanism", "No price: $1", "mitigation", "(.*)")) ` +
          `or group by (mechanism) (${alwaysOn} ` +
          `unless on (mechanism) label_join(${unpriced}, "mechanism", "", "mitigation"))`,
        columns: [{ title: "Always on", label: "mechanism", style: [worded(mechanisms)] }],
      }),
      table({
        title: "Where the prices come from",
        description: "The figure adds up a price for each mechanism. This splits it by how well each price is known.",
        width: 9,
        height: 6,
        empty: "No cost to split",
        rows: evidence,
        columns: [
          {
            title: "Price",
            label: "evidence",
            style: [
              worded({ this_host: "Timed on this host", published: "Published by others", judged: "Our judgement" }),
            ],
          },
          { title: "Part of the cost", text: percent(evidence, 1), width: 140 },
        ],
      }),
    ],
    "The servers' work": [
      table({
        title: "Cost of one unit of work",
        description:
          "A local server's own CPU time for each unit, and the estimated part of it that mitigations take, with its " +
          "interval.",
        width: 24,
        height: 6,
        empty: "No source of work",
        rows: withServer(ofWork("per_second")),
        columns: [
          { title: "Source", label: "source" },
          { title: "Server", label: "server" },
          { title: "Unit", label: "unit" },
          { title: "Per second", expr: withServer(ofWork("per_second")), unit: units.Short },
          { title: "CPU time for each", expr: withServer(ofWork("unit_cpu_seconds")), unit: units.Seconds },
          {
            title: "Of that, mitigations",
            text: say`${withInterval(microseconds, (end) => withServer(ofWork(`unit_overhead${end}_seconds`)))} µs`,
            width: 300,
          },
        ],
      }),
      chart({
        title: "Work a second",
        description: "Transactions, queries, requests and connections, without the exporter's own polls.",
        width: 12,
        height: 7,
        unit: units.Short,
        empty: "No source of work",
        // The servers of the next chart come first, which gives each the same colour in both.
        queries: ["and", "unless"].map((join) => ({
          name: workName,
          expr: `${ofWork("per_second")} ${join} on (source, server, unit) ${hasCpuTime}`,
        })),
      }),
      chart({
        title: "CPU time for each",
        description: "It falls as the load rises, so judge a patch on the Patch dashboard, at equal load.",
        width: 12,
        height: 7,
        unit: units.Seconds,
        empty: "No local server is busy",
        queries: [{ name: workName, expr: ofWork("unit_cpu_seconds") }],
      }),
    ],
    "Cost of one operation": Object.entries(withFloors).map(againstFloor),
    "The exporter itself": [
      chart({
        title: "CPU time",
        description: "As a share of one core. The profiler is a process of its own.",
        width: 10,
        height: 6,
        unit: units.PercentUnit,
        queries: [
          {
            name: "The probes' budget",
            expr: `max(mitigation_probe_budget_ratio{${host}})`,
            style: [coloured("text"), dashed],
          },
          { name: "Exporter", expr: cpuOf("process_cpu_seconds_total"), style: [coloured("blue")] },
          { name: "Profiler", expr: cpuOf("mitigation_profiler_cpu_seconds_total"), style: [coloured("green")] },
          { name: "Probes", expr: cpuOf("mitigation_probe_cpu_seconds_total"), style: [coloured("orange")] },
        ],
      }),
      chart({
        title: "Memory",
        description: "Resident memory of the main process, shared libraries included.",
        width: 9,
        height: 6,
        unit: units.BytesIEC,
        queries: [{ name: "Exporter", expr: `max(process_resident_memory_bytes{${host}})`, style: [coloured("blue")] }],
      }),
      answer({
        title: "Collectors",
        description: "A source that fails costs only its own metrics. Trouble names it.",
        width: 5,
        height: 6,
        cases: [
          {
            headline: say`${firstOf(only(say`bad`, failing), say`good`)}:${workingCollectors}`,
            caption: say`Working`,
          },
        ],
      }),
    ],
  },
});
