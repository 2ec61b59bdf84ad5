// The rows of a prediction log, a page at a time.

import { ApiError } from "../api/error.js";
import { get, path, withQuery } from "../api/http.js";
import { entryNamed } from "../api/lists.js";
import { div, fill, h, refill } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { messageOf } from "../ui/live.js";
import { button, empty, link, notice } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";

const PAGE_SIZE = 25;

/** These say least about a row, and would push its inputs out of view. */
const LAST = ["_move", "_group"];

/**
 * @param {string} name of the log's dataset, which exists while it has rows
 * @param {AbortSignal} signal
 * @param {(refresh: () => Promise<void>) => void} onReady is given a way to read the rows again
 */
export async function rowsTab(name, signal, onReady) {
  const part = div("stack");
  const trouble = div("stack");

  /**
   * @param {number} first the number of the page's first row
   * @param {string} [cursor]
   */
  async function show(first, cursor) {
    const dataset = await entryNamed("datasets", name, signal);
    if (!dataset) {
      return fill(part, empty("No rows yet", "Predictions that name this alias arrive within about 15 seconds."));
    }
    /** @type {{rows: Api.Row[], next?: string | null}} */
    const { rows, next } = await get(withQuery(path`datasets/${name}/rows`, { limit: PAGE_SIZE, cursor }), signal);
    /** @type {import("../ui/table.js").Column<Map<string, Api.Value>>[]} */
    const cells = dataset.columns
      .toSorted((a, b) => LAST.indexOf(a.name) - LAST.indexOf(b.name))
      .map((column) => [
        [datum(column.name), h("small", {}, column.type)],
        (row) => datum(row.get(column.name)),
        ["integer", "double"].includes(column.type) ? "num" : "",
      ]);
    /** @type {(text: string, first: number, cursor?: string) => Child} */
    const step = (text, first, cursor) => button(text, () => turn(first, cursor), "small");
    fill(trouble, null);
    refill(part, [
      table(
        "Logged rows",
        rows.map((row) => new Map(Object.entries(row))),
        cells,
      ),
      div(
        "pager",
        div("about", `${number(first)} to ${number(first + rows.length - 1)} of ${number(dataset.rows)}`),
        div(
          "actions",
          link("Open as a dataset", path`#/datasets/${name}`, "button small"),
          cursor && step("First", 1),
          next && step("Next", first + rows.length, next),
        ),
      ),
    ]);
  }

  /**
   * @param {number} first
   * @param {string} [cursor]
   */
  async function turn(first, cursor) {
    try {
      await show(first, cursor);
    } catch (error) {
      if (cursor && error instanceof ApiError && error.status === 409) {
        await turn(1);
        fill(
          trouble,
          notice(
            "warn",
            "The log has changed, so this is its first page again. Open it as a dataset to download all its rows.",
          ),
        );
      } else {
        fill(trouble, notice("bad", messageOf(error)));
      }
    }
  }

  await show(1);
  onReady(() => show(1));
  return [trouble, part];
}
