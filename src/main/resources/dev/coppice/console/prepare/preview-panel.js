// The rows that some steps give.

import { rowsTable } from "../datasets/rows.js";
import { div, fill, h, refill } from "../ui/dom.js";
import { field, offer, select } from "../ui/fields.js";
import { number, percent, plural } from "../ui/format.js";
import { notice, warnings } from "../ui/parts.js";

/**
 * What became of the rows that reached a step.
 * @param {Api.PreviewedStep} step
 * @param {Api.Preview} preview
 */
export function rowsKept({ rowsIn, rowsOut, estimatedRows, approximate }, { sample }) {
  const kept =
    rowsOut === rowsIn
      ? `Keeps all ${plural(rowsIn, "row")}`
      : rowsOut < rowsIn
        ? `Keeps ${number(rowsOut)} of ${plural(rowsIn, "row")} (${percent(rowsOut / rowsIn)})`
        : `Makes ${plural(rowsOut, "row")} of ${number(rowsIn)}`;
  const estimate = estimatedRows === undefined ? "" : `, so about ${number(estimatedRows)} of the dataset's`;
  const tone = rowsOut === 0 && rowsIn > 0 ? "warn" : rowsOut === rowsIn ? "" : "busy";
  return [
    h("span", { className: `badge ${tone}` }, sample.whole ? kept : `${kept} of the sample${estimate}`),
    approximate && h("small", {}, approximate),
  ];
}

/** @param {() => void} onChoice hears that the rows after another step are wanted */
export function previewPanel(onChoice) {
  const after = Object.assign(select([]), { onchange: onChoice });
  const status = h("p", { className: "about", role: "status" });
  const content = div("stack");
  const view = div("stack preview", div("preview-header", field("Show the rows", after), status), content);
  let lastColumns = "";

  return {
    view,

    /** How many steps the rows should have passed. */
    wanted: () => (after.value ? Number(after.value) : Infinity),

    /** @param {string[]} titles of the steps */
    offer(titles) {
      /** @type {[string, string][]} */
      const earlier = ["Before the steps", ...titles.map((title, i) => `After ${i + 1}: ${title}`)].map((text, i) => [
        String(i),
        text,
      ]);
      offer(after, [["", titles.length ? "After all the steps" : "As they are"], ...earlier.slice(0, -1)], "");
    },

    wait() {
      view.ariaBusy = "true";
      content.hasChildNodes() || fill(status, "Reading the rows…");
    },

    /** @param {string} text */
    say(text) {
      view.ariaBusy = null;
      fill(status, text);
      fill(content, null);
    },

    /**
     * @param {Api.Preview} preview
     * @param {Api.Column[]} original the dataset's columns
     * @param {string | false} stopped why it is not of all the steps that were wanted
     */
    show(preview, original, stopped) {
      const { columns, rows, sample, steps } = preview;
      const old = new Set(original.map(({ name }) => name));
      const total = steps.at(-1)?.rowsOut;
      const scope = sample.whole
        ? ""
        : ` A sample of ${number(sample.rows)} rows stands for ${number(sample.datasetRows)}.`;
      const count =
        total !== undefined && total > rows.length
          ? `${rows.length} of ${number(total)} rows`
          : plural(rows.length, "row");
      view.ariaBusy = null;
      fill(status, `${rows.length ? `The first ${count}` : "No rows"}, ${plural(columns.length, "column")}.${scope}`);
      refill(content, [
        stopped && notice("warn", stopped),
        rowsTable("Preview", columns, rows, ({ name }) => !old.has(name) && "new"),
        warnings(preview.warnings),
      ]);
      const names = columns.map(({ name }) => name).join();
      const [scroller, added] = [content.querySelector(".scroller"), [...content.querySelectorAll("th .badge")].at(-1)];
      if (names !== lastColumns && scroller && added) {
        const right = added.closest("th")?.getBoundingClientRect().right ?? 0;
        scroller.scrollLeft += right - scroller.getBoundingClientRect().right;
      }
      lastColumns = names;
    },
  };
}
