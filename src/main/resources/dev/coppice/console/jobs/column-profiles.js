// What a profile job found, a card for each column.

import { barList, ends, histogram } from "../charts/bars.js";
import { div } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";
import { badge, card, facts } from "../ui/parts.js";
import { datum } from "../ui/table.js";

/** @param {Api.ColumnProfile} column */
function shape({ name, type, histogram: bins, top, distinct, min, max }) {
  if (!bins || (distinct <= 6 && top.length === distinct)) {
    const commonest = top
      .slice(0, 6)
      .map(({ value, count }) => ({ name: datum(value), size: count, text: number(count) }));
    return commonest.length ? barList(commonest) : div("about", "No value stands out.");
  }
  const { edges, counts } = bins;
  const ranges = counts.map((_, i) => `${number(edges[i])} to ${number(edges[i + 1])}`);
  /** @param {Api.Value | undefined} end */
  const text = (end) => (type === "double" ? number(end) : datum(end));
  return div("", histogram(`Histogram of ${name}`, ranges, [counts]), ends(text(min), text(max)));
}

/** @param {Api.ColumnProfile} column */
function columnCard(column) {
  const { count, nulls, mean, deviation, quantiles, infinite } = column;
  /** @param {string} figure */
  const about = (figure) => (column.approximate.includes(figure) ? "≈ " : "");
  const numeric = column.type === "integer" || column.type === "double";
  const [low, median, high] = ["0.05", "0.5", "0.95"].map((share) => quantiles?.[share]);
  return card(
    datum(column.name),
    [
      div("shape", shape(column)),
      facts([
        ["Missing", nulls ? `${number(nulls)} (${percent(nulls / (count + nulls))})` : "none"],
        ["Infinite", !!infinite && number(infinite)],
        ["Distinct", about("distinct") + number(column.distinct)],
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
