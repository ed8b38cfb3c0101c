// Reads back what a drawn panel shows, and what of it is cut off.
import { getFieldDisplayName, getFieldSeriesColor } from "@grafana/data";
import type { DataFrame } from "@grafana/data";
import { theme } from "./pipeline";

const within = (element: Element, selector: string) => [...element.querySelectorAll<HTMLElement>(selector)];

function textsIn(element: Element): { text: string; parent: HTMLElement; box: DOMRect; lines: number }[] {
  return within(element, "*").flatMap((parent) =>
    [...parent.childNodes]
      .filter((node) => node instanceof Text && node.data.trim())
      .map((node) => {
        const range = document.createRange();
        range.selectNode(node);
        const lines = new Set([...range.getClientRects()].map(({ top }) => top)).size;
        return { text: node.textContent ?? "", parent, box: range.getBoundingClientRect(), lines };
      }),
  );
}

function isClipped(box: DOMRect, element: HTMLElement | null, panel: Element): boolean {
  if (!element) return false;
  const edge = element.getBoundingClientRect();
  const overhang = Math.max(edge.left - box.left, box.right - edge.right, edge.top - box.top, box.bottom - edge.bottom);
  if (element === panel) return overhang > 0.5;
  return (
    (overhang > 0.5 && getComputedStyle(element).overflow !== "visible") || isClipped(box, element.parentElement, panel)
  );
}

// A canvas cannot be read, so these are the frames that it was given, in the order of drawing.
function linesOf(data: DataFrame[]) {
  return data.flatMap((frame) => {
    const [time, field] = frame.fields;
    if (!time || !field) return [];
    return {
      name: getFieldDisplayName(field, frame, data),
      colour: getFieldSeriesColor(field, theme).color,
      points: time.values.map((at: number, index) => [at / 1000, field.values[index]]),
    };
  });
}

// The part of a table's panel that lies under its last row.
function blankPartOf(panel: Element): number {
  const { bottom, height } = panel.getBoundingClientRect();
  const last = within(panel, "[role=row]").at(-1);
  return last ? (bottom - last.getBoundingClientRect().bottom) / height : 0;
}

export function read(panel: Element, data: DataFrame[]) {
  const [content = panel] = within(panel, "[data-content]");
  const cellsOf = (row: Element) => within(row, "[role=cell]").map((cell) => cell.textContent);
  return {
    texts: textsIn(content).map(({ text, parent, lines }) => {
      const { color, fontSize } = getComputedStyle(parent);
      return { text, colour: color, size: parseFloat(fontSize), lines };
    }),
    headings: within(content, "[role=columnheader]").map((heading) => heading.textContent),
    cells: within(content, "[role=row]")
      .map(cellsOf)
      .filter((cells) => cells.length > 0),
    lines: content.querySelector("canvas") ? linesOf(data) : [],
    blank: blankPartOf(panel),
    clipped: textsIn(panel)
      .filter(({ box, parent }) => isClipped(box, parent, panel))
      .map(({ text }) => text),
  };
}
