// Gives a version the rows of a dataset to compare its traffic with, and takes them back.

import { ApiError } from "../api/error.js";
import { path, send } from "../api/http.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { FieldError } from "../ui/errors.js";
import { field } from "../ui/fields.js";
import { notice } from "../ui/parts.js";
import { picker } from "../ui/picker.js";

/**
 * @param {Api.Model} model
 * @param {string | undefined} replaced the baseline that it has now, in words
 * @param {(job: Api.Job) => void} started
 */
export function setBaseline({ model, version, inputs }, replaced, started) {
  const dataset = picker("datasets");
  const names = inputs.slice(0, 8).map(({ name }) => name);
  const needed = `It needs the inputs ${names.join(", ")}${inputs.length > names.length ? " and more" : ""}, and no label.`;
  const body = () => ({ type: "baseline", dataset: dataset.value.trim(), model: `${model}@${version}` });
  async function start() {
    try {
      started(await send("POST", "jobs", body()));
    } catch (error) {
      // The dataset is all that was chosen, whichever column the refusal names.
      throw error instanceof ApiError && error.status === 400 ? new FieldError(dataset, error.message) : error;
    }
  }
  const content = [
    h("p", {}, "Choose rows that look like healthy traffic, such as those that the model was trained on."),
    field("Dataset", dataset, needed),
    replaced && notice("warn", `It takes the place of ${replaced}, and the counts of recent traffic are lost.`),
  ];
  return openDialog(
    `A baseline for ${model}@${version}`,
    content,
    replaced ? "Replace the baseline" : "Make the baseline",
    start,
    { role: "write", request: () => ({ route: "jobs", body: body() }) },
  );
}

/**
 * @param {Api.Model} model
 * @param {string} dataset
 * @param {() => unknown} done
 */
export function removeBaseline({ model, version }, dataset, done) {
  const route = path`models/${model}@${version}/baseline`;
  const loss = `The baseline from ${dataset} and the counts of recent traffic are lost. The version returns to the baseline from its training, if it has one.`;
  return openDialog("Remove the baseline?", h("p", {}, loss), "Remove", () => send("DELETE", route).then(done), {
    request: () => ({ method: "DELETE", route }),
  });
}
