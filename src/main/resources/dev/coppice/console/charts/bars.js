// Bars from a common zero: lying ones for a ranking of names, and upright ones for bins or periods.

import { plot } from "./plot.js";
import { nameScale, numberScale, shortened, textOf, wrapped } from "./theme.js";

/**
 * @typedef {object} BarChart
 * @property {string} label what it shows, which tells it from the page's other plots
 * @property {string} of what the names are, which titles their axis
 * @property {string[]} names
 * @property {string[]} [ticks] shorter names, for the axis
 * @property {Plot.Axis} size
 * @property {Plot.Bars[]} series each with a value for each name
 * @property {number} [most] names to draw. The table and the CSV have them all
 * @property {boolean} [stacked]
 * @property {number} [height]
 */

/**
 * A lone series' negative bars have a colour of their own.
 * @param {BarChart} chart
 * @param {"x" | "y"} along the axis of the names
 * @param {number} height
 */
function bars({ label, of, names, ticks = names, size, series, most, stacked = false }, along, height) {
  const data = {
    columns: [{ title: of }, ...series.map(({ name }) => ({ title: name, kind: size.kind }))],
    rows: names.map((name, i) => [name, ...series.map(({ values }) => values[i])]),
  };
  const drawn = names.slice(0, most);
  const fit = along === "y" ? { autoSkip: false, letters: 24 } : { autoSkip: true, letters: 16 };
  return plot(label, data, height, (theme) => ({
    type: "bar",
    data: {
      labels: drawn,
      datasets: series.map(({ name, values, colour }, i) => ({
        label: shortened(name, 40),
        data: drawn.map((_, at) => values[at] ?? null),
        backgroundColor:
          series.length > 1
            ? theme.series(colour ?? i)
            : values.slice(0, most).map((value = 0) => theme.series(value < 0 ? 1 : (colour ?? 0))),
        borderRadius: 2,
        maxBarThickness: along === "y" ? 18 : 64,
        categoryPercentage: series.length > 1 && !stacked ? 0.8 : 1,
      })),
    },
    options: {
      indexAxis: along,
      scales: {
        [along]: { ...nameScale(of, ticks, theme, fit), stacked },
        [along === "x" ? "y" : "x"]: { ...numberScale(size, theme), stacked },
      },
      interaction: { mode: "index", axis: along, intersect: false },
      plugins: {
        legend: { display: series.length > 1 },
        tooltip: {
          callbacks: {
            title: ([first]) => wrapped(names[first?.dataIndex ?? 0] ?? ""),
            label: ({ dataset, datasetIndex, dataIndex }) =>
              `${dataset.label}: ${textOf(size, series[datasetIndex]?.values[dataIndex])}`,
          },
        },
      },
    },
  }));
}

/** @param {BarChart} chart */
export function barChart(chart) {
  const { names, series, most = names.length, stacked } = chart;
  const each = 12 + 12 * (stacked ? 1 : series.length);
  const height = Math.max(120, 60 + each * Math.min(most, names.length)) + (series.length > 1 ? 32 : 0);
  return bars(chart, "y", chart.height ?? height);
}

/** @param {BarChart} chart */
export const columnChart = (chart) => bars(chart, "x", chart.height ?? 240);

/**
 * One size for each name.
 * @param {string} label
 * @param {string} of
 * @param {Plot.Axis} size
 * @param {[name: string, size: number][]} entries
 * @param {number} [most]
 */
export const ranking = (label, of, size, entries, most) =>
  barChart({
    label,
    of,
    size,
    most,
    names: entries.map(([name]) => name),
    series: [{ name: size.title, values: entries.map(([, value]) => value) }],
  });
