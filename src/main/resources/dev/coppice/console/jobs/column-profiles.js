// What a profile job found, a card for each column.

import { columnChart, ranking } from "../charts/bars.js";
import { div } from "../ui/dom.js";
import { number, percent, value } from "../ui/format.js";
import { badge, card, facts } from "../ui/parts.js";
import { datum } from "../ui/table.js";

/** @param {Api.ColumnProfile} column */
function shape({ name, histogram: bins, top, distinct }) {
  /** @type {Plot.Axis} */
  const size = { title: "Rows", kind: "count" };
  if (!bins || (distinct <= 6 && top.length === distinct)) {
    /** @type {[string, number][]} */
    const commonest = top.map((entry) => [value(entry.value), entry.count]);
    return top.length
      ? ranking(`Commonest values of ${name}`, "Value", size, commonest, 6)
      : div("about", "No value stands out.");
  }
  const { edges, counts } = bins;
  const names = counts.map((_, i) => `${number(edges[i])} to ${number(edges[i + 1])}`);
  const ticks = edges.map((edge) => (typeof edge === "string" ? edge.slice(0, 10) : number(edge, 3)));
  const series = [{ name: "Rows", values: counts }];
  return columnChart({ label: `Histogram of ${name}`, of: name, names, ticks, size, series, height: 170 });
}

/** @param {Api.ColumnProfile} column */
function columnCard(column) {
  const { count, nulls, min, max, mean, deviation, quantiles, infinite } = column;
  /** @param {string} figure */
  const about = (figure) => (column.approximate.includes(figure) ? "≈ " : "");
  const numeric = column.type === "integer" || column.type === "double";
  const [low, median, high] = ["0.05", "0.5", "0.95"].map((share) => quantiles?.[share]);
  return card(
    datum(column.name),
    [
      shape(column),
      facts([
        ["Missing", nulls ? `${number(nulls)} (${percent(nulls / (count + nulls))})` : "none"],
        ["Infinite", !!infinite && number(infinite)],
        ["Distinct", about("distinct") + number(column.distinct)],
        [
          "Range",
          column.histogram &&
            (column.type === "double" ? `${number(min)} to ${number(max)}` : [datum(min), " to ", datum(max)]),
        ],
        ["Median", median !== undefined && about("quantiles") + number(median)],
        [
          "Middle 90%",
          numeric &&
            low !== undefined &&
            high !== undefined &&
            `${about("quantiles")}${number(low)} to ${number(high)}`,
        ],
        ["Mean", numeric && mean !== undefined && `${number(mean)} ± ${number(deviation)}`],
      ]),
    ],
    { actions: badge(column.type) },
  );
}

/** @param {Api.ColumnProfile[]} columns */
export const columnProfiles = (columns) => div("tiles", columns.map(columnCard));
