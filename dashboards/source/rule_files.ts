// Prometheus's rule files. In their sources, %(name)s stands for a threshold, and %(name)p for the same in percent.
import { generatedNotice, readFromRepository } from "./repository.js";
import { inPercent, thresholds } from "./thresholds.js";

const values = new Map(Object.entries(thresholds));

function filledIn(file: string): string {
  const source = `dashboards/source/${file}`;
  const text = readFromRepository(source).replace(/%\((\w+)\)([sp])/g, (_, name: string, form: string) => {
    const value = values.get(name);
    if (value === undefined) throw new Error(`${source}: there is no threshold ${name}`);
    return String(form === "p" ? inPercent(value) : value);
  });
  return generatedNotice(`${source} and thresholds.yml`) + text;
}

export const rulesFile = filledIn("rules.yml");
export const alertsFile = filledIn("alerts.yml");
