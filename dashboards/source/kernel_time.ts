// Where the picked host's kernel spends its time, and what got dearer there.
import * as units from "@grafana/grafana-foundation-sdk/units";
import { host } from "./board.js";
import { chart, table, unknown, worded } from "./panels.js";
import { percent, withInterval } from "./text.js";

const noProfile = "Not known: the exporter's page says why";
const each = (labels: string, metric: string, more = "") =>
  `max by (${labels}) (mitigation_${metric}_ratio{${host}${more}})`;

const entryNames = worded({
  page_fault: "Page faults",
  exception: "CPU exceptions",
  interrupt: "Interrupts",
  kernel_thread: "Kernel threads",
  syscall_boundary: "Entering and leaving calls",
  unknown: "Not known",
  other: "All others",
});

const entries = each("entry", "kernel_time");
const functions = each("function, area", "kernel_function");

export const kernelTime = [
  table({
    title: "By way into the kernel",
    description:
      "The system calls, faults and interrupts that take the most time now. The mitigations' part is an estimate, " +
      "with its interval. Both columns are shares of busy CPU time.",
    width: 12,
    height: 13,
    empty: noProfile,
    // The sum of the rest comes last, however large it is.
    rows: `${each("entry", "kernel_time", ', entry!="other"')} or 0 * ${entries}`,
    columns: [
      { title: "Entry", label: "entry", style: [entryNames] },
      { title: "Time", text: percent(entries), width: 90 },
      {
        title: "Mitigations' part, estimated",
        text: withInterval(percent, (end) => each("entry", `kernel_time_overhead${end}`)),
        width: 220,
      },
    ],
  }),
  table({
    title: "By function",
    description: "The ten functions of the kernel that take the most time now, without those that they call.",
    width: 12,
    height: 13,
    empty: noProfile,
    rows: functions,
    columns: [
      { title: "Function", label: "function" },
      { title: "Area", label: "area", width: 160 },
      { title: "Time", text: percent(functions), width: 90 },
    ],
  }),
  chart({
    title: "Kernel time by area",
    description: "The kernel's functions, added up by what they are for.",
    width: 12,
    unit: units.PercentUnit,
    stacked: true,
    empty: noProfile,
    queries: [{ name: "{{area}}", expr: each("area", "kernel_area") }],
  }),
  chart({
    title: "Kernel time by service",
    description: "The time that each systemd unit or container spends in the kernel. other is all but the top five.",
    width: 12,
    unit: units.PercentUnit,
    stacked: true,
    empty: noProfile,
    queries: [{ name: "{{service}}", expr: each("service", "kernel_service") }],
  }),
];

const sincePatch = ', since="patch"';
// Grafana leaves out a column whose label no row has.
const withDashes = (series: string) =>
  ["function", "entry", "service"].reduce(
    (sofar, label) => `label_replace(${sofar}, "${label}", "${unknown}", "${label}", "")`,
    series,
  );
const found = withDashes(each("area, function, entry, service, is_mitigation", "cause", sincePatch));
const noneFound = `max(mitigation_causes{${host}${sincePatch}}) == 0`;

export const causes = table({
  title: "What got dearer in the kernel",
  description:
    "The exporter compares its profiles from before and after the last patch. Each share is what that cause added " +
    "to the busy CPU time, with its interval. The exporter's report has the rest.",
  width: 24,
  height: 6,
  empty: "Not known: it needs a patch, and enough of a profile from both sides",
  rows: `${found} or on () label_replace(${noneFound}, "area", "No cause was found", "", "")`,
  columns: [
    { title: "Area", label: "area", width: 170 },
    {
      title: "Adds to CPU time",
      text: withInterval(percent, (end) => each("area", `cause${end}`, sincePatch)),
      width: 190,
    },
    {
      title: "A mitigation?",
      label: "is_mitigation",
      width: 120,
      style: [worded({ true: "Yes", false: "No", unknown: "Not known" })],
    },
    { title: "Function", label: "function" },
    { title: "Entry", label: "entry", width: 200, style: [entryNames] },
    { title: "Service", label: "service" },
  ],
});
