// Sentences made in PromQL. Grafana cannot give a number a plus sign, or put an interval's ends into one cell.

// A query whose series have their words in the label `text`. Two texts are joined by their other labels.
export interface Text {
  query: string;
}

export type End = "" | "_low" | "_high";
export type Estimate = (end: End) => string;

const replaced = ({ query }: Text, pattern: string, replacement: string): Text => ({
  query: `label_replace(${query}, "text", "${replacement}", "text", "${pattern}")`,
});

export const labelOf = (series: string, label: string): Text => ({
  query: `label_join(${series}, "text", "", "${label}")`,
});

// The same, for a label that the other texts lack.
export const takenFrom = (series: string, label: string): Text => ({
  query: `group without (${label}) (${labelOf(series, label).query})`,
});

// The same words for each of the series.
export const each = (series: string, words: string): Text => replaced({ query: series }, ".*", words);

// Has no series where one of its parts has none.
export function say(literals: TemplateStringsArray, ...parts: (Text | string)[]): Text {
  const texts: Text[] = [];
  let words = literals[0] ?? "";
  const between: string[] = [];
  parts.forEach((part, index) => {
    if (typeof part === "string") {
      words += part;
    } else {
      between.push(words);
      texts.push(part);
      words = "";
    }
    words += literals[index + 1];
  });
  if (texts.length === 0) return each("vector(1)", words);

  const joined = texts.reduce((left, right, index) => ({
    query:
      `label_join(${left.query} * ignoring (text, next) group_left (next) ` +
      `label_join(${right.query}, "next", "", "text"), "text", "${between[index]}", "text", "next")`,
  }));
  return between[0] || words ? replaced(joined, "(.*)", between[0] + "${1}" + words) : joined;
}

export const firstOf = (...texts: Text[]): Text => ({
  query: `(${texts.map(({ query }) => query).join(" or ignoring (text, next) ")})`,
});

export const only = ({ query }: Text, condition: string, on = ""): Text => ({
  query: `(${query} and on (${on}) (${condition}))`,
});

// The keys are patterns. Words that match none stay as they are.
export const reworded = (text: Text, words: Record<string, string>): Text =>
  Object.entries(words).reduce((sofar, [from, to]) => replaced(sofar, from, to), text);

// A name of the user's may be of any length, and a caption has little room.
export const shortened = (text: Text, length: number): Text => replaced(text, `(.{${length - 1}}).{2,}`, "${1}…");

// Moves the words into a label of their own, where a panel finds them.
export const asLabel = ({ query }: Text, label: string): string =>
  `group without (text, next) (label_join(${query}, "${label}", "", "text"))`;

export const figure = (series: string, precision = 1): Text => ({
  query: `count_values without () ("text", round(${series}, ${precision}))`,
});

export const percent = (ratio: string, precision = 0.1): Text => say`${figure(`100 * (${ratio})`, precision)}%`;
export const change = (ratio: string): Text => replaced(percent(ratio, 1), "([1-9].*)", "+${1}");
export const cores = (series: string): Text => figure(series, 0.01);

export const money = (series: string): Text =>
  reworded(figure(series), { "(-?[0-9]+)([0-9]{3})": "${1},${2}", "(-?[0-9]+)([0-9]{3},.*)": "${1},${2}" });

type Format = (series: string) => Text;

export const interval = (format: Format, estimate: Estimate): Text =>
  say`${format(estimate("_low"))} to ${format(estimate("_high"))}`;

export const withInterval = (format: Format, estimate: Estimate): Text =>
  say`${format(estimate(""))} (${interval(format, estimate)})`;
