import { board } from "./board.js";
import { answer, table, toned } from "./panels.js";
import { againstControls, progress, rolloutPanels, warning } from "./rollout.js";
import { among, eachHost, hostColumns, hosts, jobs, longestList } from "./scope.js";
import { spendingAnswers, spendingPanels, spendingVariables } from "./spending.js";
import { figure, labelOf, percent, reworded, say, withInterval } from "./text.js";
import { thresholds } from "./thresholds.js";

const open = (state: string) => `mitigation_vulnerability_info{${hosts}, state=~"${state}"}`;
const byFlaw = (state: string) => `count by (vulnerability, state) (${open(state)})`;
const openFlaws = byFlaw("vulnerable|partial");
const exposed = `topk(${longestList}, count by (cluster, job, instance) (${open("vulnerable|partial")}))`;
const mayBeExposedByFlags = `mitigation_advice_info{${hosts}, advice="boot_flags_may_expose"}`;
const lacksPcid = eachHost(`mitigation_advice_info{${hosts}, advice="pti_without_pcid"}`);

const exposedHosts = answer({
  title: "Exposed hosts",
  description: "The hosts whose kernel leaves some flaw open, wholly or in part. The last section lists them.",
  width: 4,
  cases: [
    {
      headline: say`bad:${figure(`count(count by (cluster, job, instance) (${open("vulnerable|partial")}))`)}`,
      caption: say`Listed at the bottom`,
    },
    {
      headline: say`doubt:${figure(`count(count by (cluster, job, instance) (${open("unknown")} or ${mayBeExposedByFlags}))`)} in doubt`,
      caption: say`See their own advice`,
    },
    { when: `count(${open(".+")})`, headline: say`good:None`, caption: say`No flaw is open` },
  ],
});

export const fleet = board({
  name: "fleet",
  description: "Whether a rollout does harm, what mitigations cost a fleet, and who is exposed. Needs rules.yml.",
  // For as long as the exporter publishes a patch's step.
  from: `now-${thresholds.publishedDays}d`,
  variables: spendingVariables,
  patches: `min by (kernel, microcode) (level:mitigation_patch_timestamp_seconds:min{${jobs}})`,
  opening: [warning, againstControls, progress, exposedHosts, ...spendingAnswers],
  sections: {
    "The rollout in detail": rolloutPanels,
    "Who pays": spendingPanels,
    "Who is exposed": [
      table({
        title: "Open flaws",
        description: "How many hosts the kernel calls vulnerable to each flaw, or mitigated only in part.",
        width: 9,
        height: 6,
        empty: "None found",
        rows: `${byFlaw("vulnerable")} or -1 / ${byFlaw("partial")}`,
        columns: [
          { title: "Flaw", label: "vulnerability" },
          {
            title: "State",
            text: reworded(labelOf(openFlaws, "state"), { vulnerable: "bad:Vulnerable", partial: "doubt:Partial" }),
            width: 105,
            style: toned,
          },
          { title: "Hosts", expr: openFlaws, width: 75 },
        ],
      }),
      table({
        title: "Hosts with open flaws",
        description: `Up to ${longestList} hosts, by how many flaws are open, wholly or in part.`,
        width: 15,
        height: 6,
        empty: "None found",
        rows: exposed,
        columns: [...hostColumns("host"), { title: "Flaws", expr: exposed, width: 70 }],
      }),
      table({
        title: "PTI without PCID",
        description: "These hosts empty the TLB on every system call. Exposing PCID to them lowers their cost.",
        width: 24,
        height: 5,
        empty: "None found",
        rows: lacksPcid,
        columns: [
          ...hostColumns("host"),
          {
            title: "Share of busy CPU time",
            text: withInterval(percent, (end) => among(lacksPcid, `mitigation_overhead${end}_ratio{${hosts}}`)),
            width: 195,
          },
        ],
      }),
    ],
  },
});
