// The thresholds of thresholds.yml, and those that follow from them as they do in the exporter.
import { parse } from "yaml";
import { readFromRepository } from "./repository.js";

interface Chosen {
  compare: { before: string; settle: string; after: string; "min-change": number };
  unchanged: number;
  fewestHosts: number;
  hurtShare: number;
  hurtChange: number;
  highOverhead: number;
  leastBusyCores: number;
  systemTimeRise: number;
  leastSystemTime: number;
  leastBusyRise: number;
  syscallCostRise: number;
}

const { compare, ...chosen } = parse(readFromRepository("dashboards/source/thresholds.yml")) as Chosen;

function daysIn(time: string): number {
  if (!/^\d+d$/.test(time)) throw new Error(`thresholds.yml: ${time} is not in whole days, as 7d is`);
  return parseInt(time);
}

const [before, settle, after] = [daysIn(compare.before), daysIn(compare.settle), daysIn(compare.after)];
// The day of the patch itself is not compared.
const judgedDays = 1 + settle + after;

export const thresholds = {
  ...chosen,
  holdingChange: compare["min-change"] / 2,
  daysBefore: before,
  comparedDays: before + settle + after,
  judgedDays,
  // A host publishes the steps of today, of the days that are still judged, and of one more.
  publishedDays: judgedDays + 2,
  // By then a patched host has a whole day of data since it settled.
  daysUntilStep: settle + 2,
};

// Rounding hides that 100 * 0.07 is 7.000000000000001.
export const inPercent = (ratio: number): number => Number((100 * ratio).toPrecision(10));
