// The Fleet dashboard's panels on cores and money.
import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import * as units from "@grafana/grafana-foundation-sdk/units";
import { answer, band, chart, datasource, table, toned } from "./panels.js";
import type { Column } from "./panels.js";
import { among, hostColumns, hosts, jobs, total } from "./scope.js";
import { cores, each, figure, firstOf, interval, labelOf, money, only, percent, say } from "./text.js";
import { shortened, withInterval } from "./text.js";
import type { End, Estimate } from "./text.js";

const textBox = (name: string, label: string, value: string) =>
  new dashboard.TextBoxVariableBuilder(name).label(label).defaultValue(value).current({ text: value, value });

export const spendingVariables = [
  new dashboard.QueryVariableBuilder("group")
    .label("Group by")
    .datasource(datasource)
    .query("label_names(instance:mitigation_level:info)")
    .regex("/^[^_].*/")
    .refresh(dashboard.VariableRefresh.OnDashboardLoad)
    .current({ text: "cpu_model", value: "cpu_model" }),
  textBox("price", "Price of a core for a month", "30"),
  textBox("currency", "Currency", "USD"),
];

const hours = "max(count_over_time(job:mitigation_hosts:count[30d]))";
const month = (end: End, scope = jobs) =>
  `last_over_time(instance:mitigation_overhead${end}_cores:avg30d{${scope}}[2h])`;
const priced =
  (estimate: Estimate): Estimate =>
  (end) =>
    `$price * ${estimate(end)}`;

const ofFleet: Estimate = (end) => `sum(${month(end)})`;
const coresNow: Estimate = (end) => total(`overhead${end}_cores:sum`);
const shareNow: Estimate = (end) => `${coresNow(end)} / ${total("busy_cores:sum")}`;

const byHost = (end: End, scope = jobs) => `sum by (cluster, job, instance) (${month(end, scope)})`;
const widthOf = (estimate: Estimate) => `(${estimate("_high")} - ${estimate("_low")})`;
const partOfInterval = `(${widthOf(byHost)} / scalar(${widthOf(ofFleet)} > 0))`;
const partOfCores = `${byHost("")} / scalar(${ofFleet("")})`;
const swamping = `(${partOfInterval} > 0.2 > 2 * ${partOfCores})`;
const tonedPart = say`${firstOf(each(swamping, "doubt"), each(partOfInterval, "plain"))}:${percent(partOfInterval, 1)}`;
const widest = `topk(1, ${partOfInterval})`;

const modelled = figure(`count(mitigation_overhead_info{${jobs}, basis="modelled"}) or vector(0)`);

export const spendingAnswers = [
  answer({
    title: "All mitigations, a month",
    description: "The average cores, times the price of a core. Enter your own price at the top.",
    width: 6,
    cases: [
      {
        headline: say`cost:${money(priced(ofFleet)(""))} $currency`,
        caption: say`${interval(money, priced(ofFleet))} $currency, at $price a core`,
      },
      { headline: say`plain:No figure`, caption: say`It takes rules.yml and a busy hour` },
    ],
  }),
  answer({
    title: "In cores",
    description: "The average of the last 30 days, or of as many as Prometheus has. The hosts' intervals are added up.",
    width: 4,
    cases: [
      {
        headline: say`cost:${cores(ofFleet(""))}`,
        caption: say`${interval(cores, ofFleet)}, last ${figure(`${hours} / 24`, 0.1)} days`,
      },
    ],
  }),
  answer({
    title: "Of busy CPU time",
    description: "The cores that mitigations take now, over all that the same hosts keep busy.",
    width: 4,
    cases: [{ headline: say`cost:${percent(shareNow(""))}`, caption: say`${interval(percent, shareNow)}, now` }],
  }),
  answer({
    title: "Hosts with a figure",
    description:
      "A host that is idle or has no prices is left out, and not counted as 0. A figure is modelled unless the host " +
      "has a reference file or a boot without mitigations to hold it against.",
    width: 5,
    cases: [
      {
        headline: say`${figure(`${total("hosts_with_figure:count")} or vector(0)`)} of ${figure(total("hosts:count"))}`,
        caption: say`${modelled} are modelled estimates`,
      },
    ],
  }),
  answer({
    title: "Least certain host",
    description:
      "The host that adds most to the width of the month's interval. It is orange if that is over a fifth, and over " +
      "twice its part of the cores. The profiler or a reference file would narrow it.",
    width: 5,
    cases: [
      {
        headline: only(tonedPart, widest, "cluster, job, instance"),
        caption: say`${shortened(labelOf(widest, "instance"), 24)}'s part of the uncertainty`,
      },
    ],
  }),
];

const monthColumns = (estimate: Estimate): Column[] => [
  { title: "Cores", text: withInterval(cores, estimate), width: 220 },
  { title: "Money a month", text: say`${withInterval(money, priced(estimate))} $currency`, width: 260 },
];

const grouped = (series: string) =>
  `label_replace(label_join(${series}, "group", "", "$group"), "group", "(none)", "group", "")`;
const ofGroups: Estimate = (end) => `sum by (group) (${grouped(month(end))})`;

// By the high end, so that a host with a wide interval is among them.
const dearest = `topk(20, ${byHost("_high", hosts)})`;
const ofDearest: Estimate = (end) => among(dearest, byHost(end, hosts));

const forecast = (end: End) => `mitigation_forecast_saving${end}_cores{${jobs}}`;
const saving: Estimate = (end) => `sum by (flags) (${forecast(end)})`;

export const spendingPanels = [
  table({
    title: "The month by $group",
    description: "Choose any label of your targets at the top, such as a team or an instance type.",
    width: 16,
    height: 6,
    empty: "No figure",
    rows: ofGroups(""),
    columns: [{ title: "Group", label: "group" }, ...monthColumns(ofGroups)],
  }),
  chart({
    title: "Cores over time",
    description: "The cores that mitigations take. They follow the load.",
    width: 8,
    height: 6,
    unit: units.Short,
    empty: "No figure",
    queries: band("Estimate, with its interval", "blue", coresNow),
  }),
  table({
    title: "The month by host",
    description:
      "The 20 hosts that may cost the most, and the part that each adds to the width of the total's interval.",
    width: 24,
    height: 11,
    empty: "No figure",
    rows: ofDearest(""),
    columns: [
      ...hostColumns("host"),
      ...monthColumns(ofDearest),
      {
        title: "Part of the uncertainty",
        text: only(tonedPart, dearest, "cluster, job, instance"),
        width: 190,
        style: toned,
      },
    ],
  }),
  table({
    title: "What cheaper boot flags would save",
    description:
      "The hosts' own forecasts at their present load, added up. A host makes one only for flags that expose no " +
      "further flaw. An interval that reaches below zero means that the flags may cost more.",
    width: 24,
    height: 4,
    empty: "No cheaper setting is known to be as safe",
    rows: saving(""),
    columns: [
      { title: "Boot flags", label: "flags" },
      { title: "Hosts", expr: `count by (flags) (${forecast("")})`, width: 80 },
      ...monthColumns(saving),
    ],
  }),
];
