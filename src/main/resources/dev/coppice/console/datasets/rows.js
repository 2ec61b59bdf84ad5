// A table of a dataset's rows.

import { div, h } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { badge } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";

/** Of a wider table, so many columns are drawn at each end. Steps add theirs at the right. */
const END = 150;

/**
 * @template {Api.Column} C
 * @param {string} label
 * @param {C[]} columns
 * @param {Api.Row[]} rows
 * @param {(column: C) => string | false} [remark] a word to mark a column with
 */
export function rowsTable(label, columns, rows, remark = () => false) {
  const shown = columns.length > 2 * END ? [...columns.slice(0, END), ...columns.slice(-END)] : columns;
  /** @type {import("../ui/table.js").Column<Map<string, Api.Value>>[]} */
  const cells = shown.map((column) => {
    const word = remark(column);
    return [
      [datum(column.name), h("small", {}, column.type, word && badge(word, word === "new" ? "good" : "warn"))],
      (row) => column.type !== "unsupported" && datum(row.get(column.name)),
      ["integer", "double"].includes(column.type) ? "num" : "",
    ];
  });
  const byName = rows.map((row) => new Map(Object.entries(row)));
  return [
    table(label, byName, cells),
    shown !== columns && div("about", `${number(columns.length - shown.length)} columns in the middle are not shown.`),
  ];
}
