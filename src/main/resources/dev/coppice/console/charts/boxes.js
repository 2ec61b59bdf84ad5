// Box plots, made of floating bars and dots.

import { number } from "../ui/format.js";
import { plot } from "./plot.js";
import { numberScale, slotScale } from "./theme.js";

/**
 * Interpolated, as in NumPy.
 * @param {number[]} sorted
 * @param {number} share
 */
function quantile(sorted, share) {
  const place = share * (sorted.length - 1);
  const [below = NaN, above = below] = sorted.slice(Math.floor(place));
  return below + (place % 1) * (above - below);
}

const FIGURES = ["Least", "Lower quartile", "Median", "Upper quartile", "Greatest"];

/**
 * A box for each group, from zero, with its values as dots.
 * @param {string} label
 * @param {string} acrossTitle
 * @param {string} upTitle
 * @param {{name: string, values: number[]}[]} groups
 */
export function boxPlot(label, acrossTitle, upTitle, groups) {
  const names = groups.map(({ name }) => name);
  const boxes = groups.map(({ values }) => {
    const sorted = values.toSorted((a, b) => a - b);
    return FIGURES.map((_, i) => quantile(sorted, i / 4));
  });
  const data = {
    columns: [acrossTitle, ...FIGURES].map((title) => ({ title })),
    rows: boxes.map((box, i) => [names[i], ...box]),
  };
  /** @type {(from: number, to: number, barThickness: number) => object & {data: unknown[]}} */
  const spans = (from, to, barThickness) => ({
    data: boxes.map((box, x) => ({ x, y: [box[from], box[to]] })),
    barThickness,
    grouped: false,
    borderSkipped: false,
  });
  const dots = groups.flatMap(({ values }, i) =>
    values.map((y, k) => ({ x: i + 0.12 * ((k + 0.5) / values.length - 0.5), y })),
  );
  return plot(label, data, 260, (theme) => {
    const box = { backgroundColor: theme.series(0, 0.18), borderColor: theme.series(0), borderWidth: 1 };
    return {
      type: "bar",
      data: {
        datasets: [
          { type: "scatter", data: dots, backgroundColor: theme.series(0), borderColor: theme.surface, radius: 3.5 },
          { ...spans(1, 2, 48), ...box },
          { ...spans(2, 3, 48), ...box },
          { ...spans(0, 4, 1.5), backgroundColor: theme.series(0) },
        ],
      },
      options: {
        scales: { x: slotScale(acrossTitle, names, theme), y: numberScale({ title: upTitle, min: 0 }, theme) },
        interaction: { mode: "nearest", intersect: false },
        plugins: {
          legend: { display: false },
          tooltip: {
            displayColors: false,
            filter: (_, i) => i === 0,
            callbacks: {
              title: ([first]) => `${acrossTitle}: ${names[Math.round(first?.parsed.x ?? 0)]}`,
              label: ({ parsed }) =>
                FIGURES.map((name, i) => `${name}: ${number(boxes[Math.round(parsed.x ?? 0)]?.[i])}`).reverse(),
            },
          },
        },
      },
    };
  });
}
