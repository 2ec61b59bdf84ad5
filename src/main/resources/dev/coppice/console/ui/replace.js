// Questions that stand between a form and what it would replace.

import { entryNamed } from "../api/lists.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { bytes, number, plural, time } from "./format.js";
import { facts } from "./parts.js";

/**
 * Asks in the middle of a form's action. If the answer is no it throws, and the form stays as it is, with no error.
 * @param {string} question
 * @param {Child} loss what would be lost
 * @param {string} verb
 */
export async function askFirst(question, loss, verb) {
  if (!(await openDialog(question, typeof loss === "string" ? h("p", {}, loss) : loss, verb, () => {}))) {
    throw new DOMException("The user declined.", "AbortError");
  }
}

/**
 * Asks as `askFirst` does, if a dataset has that name.
 * @param {string | undefined} name
 * @returns {Promise<boolean>} whether one has, which is a job's `output.replace`
 */
export async function askBeforeReplacingDataset(name) {
  const dataset = name && (await entryNamed("datasets", name));
  if (dataset) {
    const rows =
      dataset.origin === "uris"
        ? "Its files stay where they are, but its options are lost, and the name will mean other rows."
        : "Its rows are lost, and cannot be brought back.";
    const loss = [
      h("p", {}, `A dataset has this name already. ${rows} Models that were trained on it stay as they are.`),
      facts([
        ["Rows", `${dataset.rowsExact ? "" : "about "}${number(dataset.rows)}`],
        ["Size", `${plural(dataset.columns.length, "column")}, ${bytes(dataset.bytes)}`],
        ["Updated", time(dataset.updatedAt)],
      ]),
    ];
    await askFirst(`Replace the dataset ${name}?`, loss, "Replace");
  }
  return Boolean(dataset);
}
