// The verdict on the picked host's last patch, as the Patch and Host dashboards tell it.
import { host } from "./board.js";
import { noData } from "./panels.js";
import type { Case } from "./panels.js";
import { reworded, say, takenFrom } from "./text.js";
import type { Estimate, Text } from "./text.js";

export const signalNames = { cpu: "All CPU time", system: "System time", tps: "Headroom" };

const verdictTones = { regression: "bad", improvement: "good", unchanged: "plain", inconclusive: "doubt" };
export const verdictWords = {
  regression: "bad:Regression",
  improvement: "good:Improvement",
  unchanged: "plain:Unchanged",
  inconclusive: "doubt:Inconclusive",
};

export const toneOf = (verdicts: string): Text => reworded(takenFrom(verdicts, "verdict"), verdictTones);
export const wordOf = (verdicts: string): Text => reworded(takenFrom(verdicts, "verdict"), verdictWords);

export const verdictOn = (signal: string, among = ".+"): string =>
  `topk(1, max by (verdict) (mitigation_patch_verdict{${host}, signal="${signal}", verdict=~"${among}"} == 1))`;

export const changeIn =
  (signal: string): Estimate =>
  (end) =>
    `max(mitigation_patch_change${end}_ratio{${host}, signal="${signal}"})`;

export const withoutVerdict: Case[] = [
  {
    when: `mitigation_patch_timestamp_seconds{${host}}`,
    headline: say`doubt:No verdict yet`,
    caption: say`The patch is not judged yet`,
  },
  {
    when: `mitigation_history_up{${host}} == 1`,
    headline: say`plain:No patch seen`,
    caption: say`None since this host's history began`,
  },
  {
    when: `mitigation_exporter_build_info{${host}}`,
    headline: say`doubt:No history`,
    caption: say`It is off or failing, so no patch is judged`,
  },
  noData,
];
