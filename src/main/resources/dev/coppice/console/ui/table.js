// Tables. One that is wider than its place scrolls, by keyboard too.

import { h, span } from "./dom.js";
import { value } from "./format.js";

/**
 * @template T
 * @typedef {[title: Child, cell: (row: T) => Child, className?: string, sort?: string]} Column
 */

/** @typedef {{order: string | undefined, onSort(order: string): unknown}} Sorting a minus means descending */

/**
 * @template T
 * @param {Column<T>} column
 * @param {Sorting} [sorting]
 */
function heading([title, , className = "", sort], sorting) {
  if (!sort || !sorting) {
    return h("th", { scope: "col", className }, title);
  }
  const by = sort.replace(/^-/, "");
  const ariaSort = sorting.order === by ? "ascending" : sorting.order === `-${by}` ? "descending" : null;
  const onclick = () => sorting.onSort(ariaSort === "ascending" ? `-${by}` : ariaSort ? by : sort);
  return h("th", { scope: "col", className, ariaSort }, h("button", { type: "button", onclick }, title));
}

/**
 * @template T
 * @param {string} label what a screen reader calls it
 * @param {T[]} rows
 * @param {Column<T>[]} columns of which the first names the row; the class `num` aligns figures
 * @param {Sorting} [sorting]
 */
export function table(label, rows, columns, sorting) {
  const head = columns.map((column) => heading(column, sorting));
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      columns.map(([, cell, className = ""], i) =>
        i === 0 ? h("th", { scope: "row", className }, cell(row)) : h("td", { className }, cell(row)),
      ),
    ),
  );
  return h(
    "div",
    { className: "scroller table", tabIndex: 0, role: "group", ariaLabel: label },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/**
 * A value of the user's data, kept apart from the text around it even if it runs from right to left.
 * @param {Api.Value | undefined} item
 */
export const datum = (item) =>
  item === null || item === undefined ? span("missing", "missing") : h("bdi", { className: "datum" }, value(item));

/**
 * The title of a column that needs none to the eye.
 * @param {string} title
 */
export const unseen = (title) => span("unseen", title);
