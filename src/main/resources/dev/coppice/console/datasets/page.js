import { get, path, send } from "../api/http.js";
import { lineageLink } from "../lineage/page.js";
import { confirmThen } from "../ui/dialog.js";
import { div, h } from "../ui/dom.js";
import { bytes, number, plural, time } from "../ui/format.js";
import { load } from "../ui/live.js";
import { go } from "../ui/navigation.js";
import { button, card, empty, figures, link, notice, pageHeader, tabs, warnings } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { downloads } from "./download.js";
import { formatName, rowCount } from "./list.js";
import { profileTab } from "./profile.js";
import { readingTab } from "./reading.js";
import { rowsTable } from "./rows.js";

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
 * @param {string[]} doubted names of columns
 * @param {AbortSignal} signal
 */
async function preview({ name, columns }, doubted, signal) {
  const rows = (await firstRows(name, signal)).map((row) => Object.fromEntries(row));
  return [
    rowsTable("First rows", columns, rows, (column) => doubted.includes(column.name) && "in doubt"),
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
  /** @type {Api.Reading | undefined} */
  const reading = ["upload", "uris"].includes(dataset.origin)
    ? await get(path`datasets/${name}/reading`, signal)
    : undefined;
  const doubted = reading?.columns.flatMap((column) => (column.doubt ? [column.name] : [])) ?? [];
  const trouble = doubted.length
    ? `No job can use ${doubted.join(", ")} until you say how to read ${doubted.length > 1 ? "them" : "it"}.`
    : "If that is not how the file should be read, give it other options.";
  const advice =
    reading &&
    (doubted.length > 0 || dataset.warnings.length > 0) &&
    notice("busy", h("span", {}, trouble), link("Correct the reading", path`#/datasets/${name}/reading`, "button"));
  const parts = {
    Rows: () => load(() => preview(dataset, doubted, signal)),
    ...(reading && { Reading: () => load(() => readingTab(dataset, reading, signal)) }),
    Profile: () => load(() => profileTab(dataset, signal)),
    Download: () => card("All rows, as one file", downloads(name)),
  };
  return [
    pageHeader(
      name,
      `${formatName(dataset)} dataset, updated ${time(dataset.updatedAt)}`,
      needs(
        "write",
        button("Delete", () => remove(name), "bad"),
      ),
      lineageLink("datasets", name),
      link("Prepare", path`#/prepare/${name}`, "button"),
      needs("write", link("Train a model", path`#/train/${name}`, "button primary")),
    ),
    tab !== "reading" && [warnings(dataset.warnings), advice],
    figures([
      ["Rows", rowCount(dataset)],
      ["Columns", number(dataset.columns.length)],
      ["Files", number(dataset.files)],
      ["Size", bytes(dataset.bytes)],
    ]),
    tabs(path`#/datasets/${name}`, parts, tab),
  ];
}
