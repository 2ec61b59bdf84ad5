// An evaluate job's metrics, overall and by segment.

import { div } from "../ui/dom.js";
import { number, plural } from "../ui/format.js";
import { versionLink } from "../ui/navigation.js";
import { card } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";

/**
 * @param {Api.ComparedVersion} version
 * @param {string} name
 */
function metric({ metrics, differences }, name) {
  const { difference, low, high } = differences?.[name] ?? {};
  const interval = low === undefined ? "" : ` (${number(low, 2)} to ${number(high, 2)})`;
  const change = difference !== undefined && `${difference > 0 ? "+" : ""}${number(difference, 2)}${interval}`;
  return [number(metrics[name]), change && div("about", change)];
}

/** @param {Api.EvaluateResult} result */
export function comparison({ label, rows, versions, segments }) {
  const names = [...new Set(versions.flatMap(({ metrics }) => Object.keys(metrics)))];
  /** @type {import("../ui/table.js").Column<Api.ComparedVersion>[]} */
  const columns = [["Version", ({ model, version }) => versionLink(model, version)]];
  names.forEach((name) => columns.push([name, (version) => metric(version, name), "num"]));
  const bySegment = segments.flatMap((segment) => segment.versions.map((version) => ({ ...version, segment })));
  return [
    card("Versions", table("Versions", versions, columns), {
      about: `Against ${label} in ${plural(rows.measured, "row")}. Under a metric is its difference from the first version's, with a 95% interval.`,
    }),
    segments.length > 0 &&
      card(
        "Segments",
        table("Segments", bySegment, [
          ["Segment", ({ segment }) => [datum(segment.column), ": ", datum(segment.value)]],
          ["Rows", ({ segment }) => number(segment.rows.measured), "num"],
          ...columns,
        ]),
      ),
  ];
}
