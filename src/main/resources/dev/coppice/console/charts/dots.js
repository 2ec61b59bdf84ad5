// Rows of dots along one axis. Each dot stands for some rows of data, and its area for how many.

import { number } from "../ui/format.js";
import { plot } from "./plot.js";
import { numberScale, slotScale, textOf, wrapped } from "./theme.js";

/**
 * @typedef {object} Dot
 * @property {string} name of its row in the plot
 * @property {string} text what it stands for
 * @property {number} at
 * @property {number} rows
 * @property {string} kind
 */

/**
 * @param {object} chart
 * @param {string} chart.label what it shows, which tells it from the page's other plots
 * @param {string} chart.of what the names are
 * @param {Plot.Axis} chart.x
 * @param {Record<string, number>} chart.kinds the index of each one's colour, in the legend's order
 * @param {Dot[]} chart.dots
 */
export function dotChart({ label, of, x, kinds, dots }) {
  const names = [...new Set(dots.map(({ name }) => name))];
  const most = Math.max(...dots.map(({ rows }) => rows));
  const series = Object.entries(kinds)
    .map(([kind, colour]) => ({ kind, colour, own: dots.filter((dot) => dot.kind === kind) }))
    .filter(({ own }) => own.length);
  const data = {
    columns: [{ title: of }, { title: "Value" }, { title: "Rows" }, x],
    rows: dots.map(({ name, text, rows, at }) => [name, text, rows, at]),
  };
  /** @param {{datasetIndex: number, dataIndex: number}} item */
  function hoverText({ datasetIndex, dataIndex }) {
    const dot = series[datasetIndex]?.own[dataIndex];
    return dot
      ? [...wrapped(`${dot.name}: ${dot.text}`), `${x.title}: ${textOf(x, dot.at)}`, `Rows: ${number(dot.rows)}`]
      : "";
  }
  return plot(label, data, 110 + 34 * names.length, (theme) => ({
    type: "scatter",
    data: {
      datasets: series.map(({ kind, colour, own }, i) => ({
        label: kind,
        // Each kind has a lane, so that dots of one place do not hide each other.
        data: own.map(({ name, at }) => ({ x: at, y: names.indexOf(name) + 0.1 * (i - (series.length - 1) / 2) })),
        backgroundColor: theme.series(colour, 0.8),
        borderColor: theme.surface,
        pointRadius: own.map(({ rows }) => Math.max(3, 10 * Math.sqrt(rows / most))),
        pointHoverRadius: 11,
        clip: 12,
      })),
    },
    options: {
      scales: {
        x: { ...numberScale(x, theme), beginAtZero: true },
        y: { ...slotScale(of, names, theme), reverse: true },
      },
      interaction: { mode: "nearest", intersect: false },
      plugins: { tooltip: { filter: (_, i) => i < 3, callbacks: { title: () => "", label: hoverText } } },
    },
  }));
}
