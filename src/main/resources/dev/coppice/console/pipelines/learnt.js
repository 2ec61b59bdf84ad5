// What the fitted steps of a saved pipeline learnt.

import { get, path, withQuery } from "../api/http.js";
import { learnt, specOf } from "../prepare/steps.js";
import { div, fill, refill } from "../ui/dom.js";
import { number, plural } from "../ui/format.js";
import { load } from "../ui/live.js";
import { button, fold } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";

/** @param {Doc} statistic */
function inWords({ mean, deviation, value, rows, bounds, size, columns }) {
  if (columns) {
    const names = columns.map((/** @type {Api.Column} */ { name }) => name).join(", ");
    return `A table of ${plural(rows, "row")} by key, with ${names}`;
  }
  if (bounds) {
    return bounds.length ? `Buckets start at ${bounds.join(", ")}` : "One bucket: it never varies";
  }
  if (size !== undefined) {
    return `Codes for ${plural(size, "value")}`;
  }
  if (deviation !== undefined) {
    return `A mean of ${number(mean, 6)} and a deviation of ${number(deviation, 6)}`;
  }
  return rows ? `Fills with ${number(value, 6)}, from ${plural(rows, "row")}` : "Nothing: it had no values";
}

/**
 * A column's codes, which are read when they are unfolded.
 * @param {string} reference
 * @param {string} column
 * @param {AbortSignal} signal
 */
function codes(reference, column, signal) {
  const part = div("stack");
  /** @type {(before: {code: number, value: string}[], cursor?: string) => Promise<Child>} */
  async function read(before, cursor) {
    /** @type {Api.Page<{code: number, value: string}>} */
    const { items, next } = await get(
      withQuery(path`pipelines/${reference}/vocabularies/${column}`, { limit: 100, cursor }),
      signal,
    );
    const all = [...before, ...items];
    return [
      table(`Codes of ${column}`, all, [
        ["Value", ({ value }) => datum(value)],
        ["Code", ({ code }) => String(code), "num"],
      ]),
      div(
        "actions",
        next &&
          button(
            "More codes",
            () =>
              refill(
                part,
                load(() => read(all, next)),
              ),
            "small",
          ),
      ),
      div("about", "The commonest come first. 0 is a missing value, and 1 a rare or unseen one."),
    ];
  }
  const view = fold(`Codes of ${column}`, part);
  view.addEventListener(
    "toggle",
    () =>
      fill(
        part,
        load(() => read([])),
      ),
    { once: true },
  );
  return view;
}

/**
 * @param {Api.Pipeline} pipeline
 * @param {number} index of one of its steps
 * @param {AbortSignal} signal
 */
export function whatItLearnt({ name, version, steps }, index, signal) {
  /** @param {Doc} step */
  const coded = (step) => (specOf(step).type === "categorify" ? learnt(step).map(([column]) => column) : []);
  const [step = {}, ...later] = steps.slice(index);
  const entries = learnt(step);
  return [
    entries.length > 0 &&
      table(`What step ${index + 1} learnt`, entries, [
        ["For", ([column]) => datum(column)],
        ["It learnt", ([, statistic]) => inWords(statistic), "wrap"],
      ]),
    // The service gives the codes of a column's last such step.
    coded(step)
      .filter((column) => !later.flatMap(coded).includes(column))
      .map((column) => codes(`${name}@${version}`, column, signal)),
  ];
}
