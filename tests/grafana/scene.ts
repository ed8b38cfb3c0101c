// What tests/harness/grafana.py hands to the page: a dashboard, and Prometheus's answers to its queries.
import type { DataTransformerConfig, FieldConfigSource, ReduceDataOptions } from "@grafana/data";
import type * as schema from "@grafana/schema";

export interface Series {
  metric: Record<string, string>;
  value?: [number, string];
  values?: [number, string][];
}

export interface Target {
  refId: string;
  format?: string;
  legendFormat?: string;
  result: Series[];
}

export interface StatOptions {
  reduceOptions: ReduceDataOptions;
  colorMode: schema.BigValueColorMode;
  justifyMode: schema.BigValueJustifyMode;
  textMode: schema.BigValueTextMode;
  text?: schema.VizTextDisplayOptions;
  wideLayout: boolean;
}

export interface TableOptions {
  showHeader: boolean;
  cellHeight?: schema.TableCellHeight;
}

interface Placed {
  title: string;
  gridPos: schema.GridPos;
}

export type Panel = Placed & {
  description: string;
  targets: Target[];
  transformations?: DataTransformerConfig[];
  fieldConfig: FieldConfigSource;
} & (
    | { type: "stat"; options: StatOptions }
    | { type: "table"; options: TableOptions }
    | { type: "timeseries"; options: { legend: schema.VizLegendOptions } }
  );

// Times are in seconds.
export interface Scene {
  title: string;
  rows: Placed[];
  panels: Panel[];
  pickers: [label: string, choice: string][];
  variables: Record<string, string>;
  annotations: number[];
  start: number;
  end: number;
  step: number;
}
