// Lines over an axis of numbers or of time.

import { plot } from "./plot.js";
import { numberScale, shortened, textOf } from "./theme.js";

const MOST_DOTS = 30;

/**
 * @typedef {object} LineChart
 * @property {string} label what it shows, which tells it from the page's other plots
 * @property {Plot.Axis} x
 * @property {Plot.Axis} y
 * @property {Plot.Line[]} series
 * @property {string} [of] what the series are, which heads their names in the table
 * @property {Plot.Axis[]} [more] further values of each point, for its hover text and the table
 * @property {{name: string, points: Plot.Point[]}[]} [guides] dashed lines to read the series against
 * @property {number} [height]
 */

/**
 * @param {LineChart} chart
 * @returns {Plot.Data}
 */
function dataOf({ x, y, series, of = "Series", more = [] }) {
  const banded = series.some(({ band }) => band);
  const ends = banded ? ["Low", "High"].map((title) => ({ title, kind: y.kind })) : [];
  const named = series.length > 1;
  return {
    columns: [...(named ? [{ title: of }] : []), x, y, ...ends, ...more],
    rows: series.flatMap(({ name, points, band }) =>
      points.map(([across, up, ...rest], i) => [
        ...(named ? [name] : []),
        across,
        up,
        ...(banded ? (band?.[i] ?? [undefined, undefined]) : []),
        ...rest,
      ]),
    ),
  };
}

/**
 * The series come first, then the guides, and then the two edges of each band.
 * @param {LineChart} chart
 * @param {Plot.Theme} theme
 */
function datasetsOf({ series, guides = [] }, theme) {
  /** @param {[number, number, ...unknown[]][]} points */
  const places = (points) => points.map(([x, y]) => ({ x, y }));
  const plain = { pointRadius: 0, pointHoverRadius: 0 };
  return [
    ...series.map(({ name, points, colour }, i) => ({
      label: shortened(name, 40),
      data: places(points),
      borderColor: theme.series(colour ?? i),
      backgroundColor: theme.series(colour ?? i),
      borderWidth: 2,
      borderJoinStyle: /** @type {const} */ ("round"),
      // A point between two gaps has no line to show it.
      pointRadius: points.map((_, at) =>
        points.length <= MOST_DOTS || [at - 1, at + 1].every((next) => Number.isNaN(points[next]?.[1] ?? NaN)) ? 2 : 0,
      ),
      pointHoverRadius: 5,
      clip: 6,
    })),
    ...guides.map(({ name, points }) => ({
      ...plain,
      label: name,
      data: places(points),
      borderColor: theme.muted,
      backgroundColor: "transparent",
      borderWidth: 1,
      borderDash: [4, 4],
    })),
    ...series.flatMap(({ points, band, colour }, i) =>
      (band ? [0, 1] : []).map((end) => ({
        ...plain,
        data: points.map(([x], at) => ({ x, y: band?.[at]?.[end] ?? NaN })),
        borderWidth: 0,
        backgroundColor: theme.series(colour ?? i, 0.16),
        fill: end === 1 && "-1",
      })),
    ),
  ];
}

/**
 * Where the series' own points are the only ones that the pointer finds.
 * @param {number} count of the series
 * @param {"x" | "xy"} axis along which the distance is taken
 * @returns {import("chart.js").InteractionMode}
 */
function nearestOfFirst(count, axis) {
  const mode = `nearest-${axis}-${count}`;
  /** @type {import("chart.js").InteractionModeFunction} */
  const find = (chart, { x, y }) => {
    const found = chart
      .getSortedVisibleDatasetMetas()
      .filter(({ index }) => index < count)
      .flatMap(({ data, index: datasetIndex }) => data.map((element, index) => ({ element, datasetIndex, index })))
      .filter(({ element }) => !Number.isNaN(element.y));
    /** @param {typeof found[number]} item */
    const distance = ({ element }) => Math.hypot(element.x - (x ?? 0), axis === "x" ? 0 : element.y - (y ?? 0));
    const least = found.reduce((best, item) => Math.min(best, distance(item)), Infinity);
    return [...new Map(found.filter((item) => distance(item) === least).map((it) => [it.datasetIndex, it])).values()];
  };
  Object.assign(/** @type {typeof import("chart.js")} */ (/** @type {unknown} */ (Chart)).Interaction.modes, {
    [mode]: find,
  });
  return /** @type {import("chart.js").InteractionMode} */ (mode);
}

/** @param {LineChart} chart */
export function lineChart(chart) {
  const { label, x, y, series, more = [], guides = [], height = 280 } = chart;
  const aligned = series.every(({ points }) =>
    points.every(([at], i) => at === series[0]?.points[i]?.[0] && at !== points[i - 1]?.[0]),
  );
  /** @param {{datasetIndex: number, dataIndex: number}} item */
  function hoverText({ datasetIndex, dataIndex }) {
    const { name = "", points = [], band } = series[datasetIndex] ?? {};
    const [, up, ...rest] = points[dataIndex] ?? [];
    const range = band?.[dataIndex]?.map((end) => textOf(y, end)).join(" to ");
    return [
      `${shortened(series.length > 1 ? name : y.title, 40)}: ${textOf(y, up)}${range ? ` (${range})` : ""}`,
      ...more.flatMap((column, i) => (rest[i] === undefined ? [] : `${column.title}: ${textOf(column, rest[i])}`)),
    ];
  }
  return plot(label, dataOf(chart), height, (theme) => ({
    type: "line",
    data: { datasets: datasetsOf(chart, theme) },
    options: {
      scales: { x: numberScale(x, theme), y: numberScale(y, theme) },
      interaction: { mode: nearestOfFirst(series.length, aligned ? "x" : "xy") },
      plugins: {
        legend: {
          display: series.length + guides.length > 1,
          labels: { filter: ({ datasetIndex = 0 }) => datasetIndex < series.length + guides.length },
        },
        tooltip: {
          callbacks: {
            title: ([first]) => `${shortened(x.title, 40)}: ${textOf(x, first?.parsed.x)}`,
            label: hoverText,
          },
        },
      },
    },
  }));
}
