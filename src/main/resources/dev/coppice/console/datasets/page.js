import { get, path, send } from "../api/http.js";
import { lineageLink } from "../lineage/page.js";
import { confirmThen } from "../ui/dialog.js";
import { div, h } from "../ui/dom.js";
import { bytes, number, plural, time } from "../ui/format.js";
import { load } from "../ui/live.js";
import { go } from "../ui/navigation.js";
import { button, empty, figures, link, pageHeader, tabs, warnings } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";
import { formatName, rowCount } from "./list.js";
import { profileTab } from "./profile.js";

/**
 * A dataset's first rows, each by column name.
 * @param {string} name
 * @param {AbortSignal} signal
 */
export async function firstRows(name, signal) {
  /** @type {{rows: Api.Row[]}} */
  const { rows } = await get(path`datasets/${name}/rows?limit=20`, signal);
  return rows.map((row) => new Map(Object.entries(row)));
}

/**
 * @param {Api.Dataset} dataset
 * @param {AbortSignal} signal
 */
async function preview({ name, columns }, signal) {
  const rows = await firstRows(name, signal);
  /** @type {import("../ui/table.js").Column<Map<string, Api.Value>>[]} */
  const cells = columns.map((column) => [
    [datum(column.name), h("small", {}, column.type)],
    (row) => column.type !== "unsupported" && datum(row.get(column.name)),
    ["integer", "double"].includes(column.type) ? "num" : "",
  ]);
  return [
    table("First rows", rows, cells),
    rows.length ? div("about", `The first ${plural(rows.length, "row")}.`) : empty("No rows", "It has only a header."),
  ];
}

/** @param {string} name */
const remove = (name) =>
  confirmThen(
    `Delete ${name}?`,
    "Files that Coppice keeps for it, such as an upload, are deleted too. Registered files and trained models stay.",
    "Delete",
    () => send("DELETE", path`datasets/${name}`).then(() => go("#/datasets")),
  );

/**
 * @param {string} name
 * @param {string | undefined} tab
 * @param {AbortSignal} signal
 */
export async function datasetPage(name, tab, signal) {
  /** @type {Api.Dataset} */
  const dataset = await get(path`datasets/${name}`, signal);
  const parts = {
    Rows: () => load(() => preview(dataset, signal)),
    Profile: () => load(() => profileTab(dataset, signal)),
  };
  return [
    pageHeader(
      name,
      `${formatName(dataset)} dataset, updated ${time(dataset.updatedAt)}`,
      button("Delete", () => remove(name), "bad"),
      lineageLink("datasets", name),
      link("Train a model", path`#/train/${name}`, "button primary"),
    ),
    warnings(dataset.warnings),
    figures([
      ["Rows", rowCount(dataset)],
      ["Columns", number(dataset.columns.length)],
      ["Files", number(dataset.files)],
      ["Size", bytes(dataset.bytes)],
    ]),
    tabs(path`#/datasets/${name}`, parts, tab),
  ];
}
