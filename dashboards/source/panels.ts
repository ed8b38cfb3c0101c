// The kinds of panel that the dashboards are made of.
import * as common from "@grafana/grafana-foundation-sdk/common";
import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import * as prometheus from "@grafana/grafana-foundation-sdk/prometheus";
import * as statPanel from "@grafana/grafana-foundation-sdk/stat";
import * as tablePanel from "@grafana/grafana-foundation-sdk/table";
import * as timeseries from "@grafana/grafana-foundation-sdk/timeseries";
import * as units from "@grafana/grafana-foundation-sdk/units";
import { asLabel, say } from "./text.js";
import type { Estimate, Text } from "./text.js";

export const datasource: dashboard.DataSourceRef = { type: "prometheus", uid: "${datasource}" };

// The SDK takes any text for a unit. This takes only those that it lists.
type Unit = Extract<(typeof units)[keyof typeof units], string>;
type Property = dashboard.DynamicConfigValue;
type Builder = statPanel.PanelBuilder | tablePanel.PanelBuilder | timeseries.PanelBuilder;

interface Frame {
  title: string;
  description: string;
  width: number; // of 24
  height?: number;
  empty?: string; // what no data means
}

export interface Query {
  name: string;
  expr: string;
  style?: Property[];
}

// It shows one of three things: a label of the rows, a text, or the values of a query.
export interface Column {
  title: string;
  label?: string;
  text?: Text;
  expr?: string;
  unit?: Unit;
  decimals?: number;
  width?: number; // in pixels
  style?: Property[];
}

export interface Case {
  when?: string;
  headline: Text;
  caption: Text;
}

export const unknown = "–";

export const coloured = (fixedColor: string): Property => ({ id: "color", value: { mode: "fixed", fixedColor } });
export const dashed: Property = { id: "custom.lineStyle", value: { fill: "dash", dash: [6, 6] } };
export const thickness = (value: number): Property => ({ id: "custom.lineWidth", value });
export const linked = (title: string, url: string): Property => ({ id: "links", value: [{ title, url }] });
export const wrapped: Property = {
  id: "custom.cellOptions",
  value: { type: common.TableCellDisplayMode.Auto, wrapText: true },
};

export function worded(words: Record<string, string>): Property {
  const options = Object.fromEntries(Object.entries(words).map(([value, text]) => [value, { text }]));
  return { id: "mappings", value: [{ type: dashboard.MappingType.ValueToText, options }] };
}

// A text that starts with a tone, as in "bad:Regression", is shown in that tone's colour and without it.
const tones = { bad: "red", doubt: "orange", good: "green", cost: "blue", plain: "text" };
const toneMappings = Object.entries(tones).map(([tone, color]): dashboard.ValueMapping => ({
  type: dashboard.MappingType.RegexToText,
  options: { pattern: `${tone}:(.*)`, result: { text: "$1", color } },
}));

export const toned: Property[] = [
  { id: "mappings", value: toneMappings },
  { id: "custom.cellOptions", value: { type: common.TableCellDisplayMode.ColorText } },
];

// A line inside a shaded interval.
export function band(name: string, colour: string, estimate: Estimate, style: Property[] = []): Query[] {
  const hidden = { id: "custom.hideFrom", value: { legend: true, tooltip: false, viz: false } };
  const edge = [coloured(colour), thickness(0), hidden];
  const shade = [
    { id: "custom.fillBelowTo", value: "Low" },
    { id: "custom.fillOpacity", value: 15 },
  ];
  return [
    { name: "Low", expr: estimate("_low"), style: edge },
    { name: "High", expr: estimate("_high"), style: [...edge, ...shade] },
    { name, expr: estimate(""), style: [coloured(colour), ...style] },
  ];
}

const refId = (index: number): string => String.fromCharCode("A".charCodeAt(0) + index);

function target(expr: string, index: number): prometheus.DataqueryBuilder {
  return new prometheus.DataqueryBuilder().refId(refId(index)).datasource(datasource).expr(expr);
}

const tableTarget = (expr: string, index: number) =>
  target(expr, index).instant().format(prometheus.PromQueryFormat.Table);

function framed<Panel extends Builder>(panel: Panel, frame: Frame, usualHeight: number): Panel {
  panel
    .title(frame.title)
    .description(frame.description)
    .datasource(datasource)
    .span(frame.width)
    .height(frame.height ?? usualHeight)
    .noValue(frame.empty ?? unknown);
  return panel;
}

const plainText = new dashboard.FieldColorBuilder().mode(dashboard.FieldColorModeId.Fixed).fixedColor("text");
const keeping = (names: string[]) => ({ id: "filterFieldsByName", options: { include: { names } } });

function statOf(frame: Frame): statPanel.PanelBuilder {
  return framed(new statPanel.PanelBuilder(), frame, 4)
    .graphMode(common.BigValueGraphMode.None)
    .justifyMode(common.BigValueJustifyMode.Center)
    .wideLayout(false)
    .text(new common.VizTextDisplayOptionsBuilder().titleSize(14).valueSize(30))
    .colorScheme(plainText);
}

// A large headline with a small caption, from the first of the cases that has both. Grafana does not shrink them, so in
// a window of 1280 px the headline must fit on one line and the caption on two.
export function answer(spec: Frame & { cases: Case[] }): statPanel.PanelBuilder {
  const cases = spec.cases.map(({ when, headline, caption }) => {
    const both = `${asLabel(headline, "headline")} * on () group_left (caption) ${asLabel(caption, "caption")}`;
    return when ? `(${both} and on () (${when}))` : `(${both})`;
  });
  return statOf(spec)
    .withTarget(tableTarget(cases.join(" or on () "), 0))
    .withTransformation(keeping(["headline", "caption"]))
    .reduceOptions(new common.ReduceDataOptionsBuilder().values(true).fields("/^headline$/").calcs([]))
    .textMode(common.BigValueTextMode.ValueAndName)
    .mappings(toneMappings);
}

// The last case of a host's answers. Without it, a host that is down would look like one with nothing to tell.
export const noData: Case = { headline: say`doubt:No data`, caption: say`The exporter does not answer` };

export function date(spec: Frame & { seconds: string; link: Property }): statPanel.PanelBuilder {
  return statOf(spec)
    .withTarget(target(`1000 * ${spec.seconds}`, 0).legendFormat(spec.title).instant())
    .overrideByQuery(refId(0), [spec.link])
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]))
    .textMode(common.BigValueTextMode.Value)
    .unit("time:YYYY-MM-DD HH:mm");
}

// Later queries are drawn over earlier ones. A series with no colour of its own gets one by its place.
export function chart(
  spec: Frame & { queries: Query[]; unit: Unit; stacked?: boolean; softRange?: [number, number] },
): timeseries.PanelBuilder {
  const panel = framed(new timeseries.PanelBuilder(), spec, 8)
    .unit(spec.unit)
    .colorScheme(new dashboard.FieldColorBuilder().mode(dashboard.FieldColorModeId.PaletteClassic))
    .lineWidth(spec.stacked ? 1 : 2)
    .showPoints(common.VisibilityMode.Never)
    .legend(new common.VizLegendOptionsBuilder().showLegend(true))
    .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.None));
  if (spec.softRange) panel.axisSoftMin(spec.softRange[0]).axisSoftMax(spec.softRange[1]);
  else panel.min(0);
  if (spec.stacked) panel.stacking(new common.StackingConfigBuilder().mode(common.StackingMode.Normal)).fillOpacity(40);
  spec.queries.forEach(({ name, expr, style }, index) => {
    panel.withTarget(target(expr, index).legendFormat(name).range());
    if (style) panel.overrideByQuery(refId(index), style);
  });
  return panel;
}

// One row for each series of `rows`, the highest first. The columns' queries join by their labels, so every series
// must have all the labels that tell the rows apart. Rows that its height has no room for are reached by scrolling.
export function table(spec: Frame & { rows: string; columns: Column[] }): tablePanel.PanelBuilder {
  const panel = framed(new tablePanel.PanelBuilder(), spec, 8)
    .colorScheme(plainText)
    .showHeader(true)
    .align(common.FieldTextAlignment.Left)
    .minWidth(60);
  const queries = [`sort_desc(${spec.rows})`];
  const titles: Record<string, string> = {};
  for (const { title, label, text, expr, unit, decimals, width, style = [] } of spec.columns) {
    const letter = refId(queries.length);
    if (text) queries.push(asLabel(text, `text${letter}`));
    if (expr) queries.push(expr);
    titles[label ?? (text ? `text${letter}` : `Value #${letter}`)] = title;

    // The panel's words for an empty table must not fill the cells that are unknown.
    const properties = Object.entries({ unit, decimals, "custom.width": width, noValue: unknown })
      .filter(([, value]) => value !== undefined)
      .map(([id, value]) => ({ id, value }));
    panel.overrideByName(title, [...properties, ...style]);
  }
  queries.forEach((expr, index) => panel.withTarget(tableTarget(expr, index)));

  const names = Object.keys(titles);
  const indexByName = Object.fromEntries(names.map((name, index) => [name, index]));
  return panel
    .withTransformation({ id: "merge", options: {} })
    .withTransformation(keeping(names))
    .withTransformation({ id: "organize", options: { indexByName, renameByName: titles } });
}
