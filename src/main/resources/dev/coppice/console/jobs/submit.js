import { path, send } from "../api/http.js";
import { writeJson } from "../api/json.js";
import { entryNamed } from "../api/lists.js";
import { openDialog } from "../ui/dialog.js";
import { field, jsonOf, textArea } from "../ui/fields.js";
import { go } from "../ui/navigation.js";
import { askBeforeReplacingDataset, askFirst } from "../ui/replace.js";

/**
 * Queues a job, and shows its page.
 * @param {unknown} request
 */
export async function submitJob(request) {
  /** @type {Api.Job} */
  const job = await send("POST", "jobs", request);
  go(path`#/jobs/${job.id}`);
}

/** @param {Doc} train */
async function askBeforePromoting({ model, promote }) {
  const aliases = promote?.alias && (await entryNamed("models", String(model)))?.aliases;
  if (aliases && Object.hasOwn(aliases, promote.alias)) {
    const condition = promote.metric ? `If the new version is no worse in ${promote.metric}` : "When the job ends";
    await askFirst(
      `Move the alias ${promote.alias}?`,
      `${model}@${promote.alias} now answers with version ${aliases[promote.alias]}. ${condition}, its live traffic ` +
        "goes to the new version. The old one stays, and the alias can be rolled back to it.",
      "Train and move it",
    );
  }
}

/**
 * As `submitJob`, but it first asks about any dataset that the job would replace, and any alias that it would move.
 * @param {Doc} asked
 */
export async function confirmAndSubmit(asked) {
  const request = structuredClone(asked);
  const own = request?.train ?? request;
  const output = own?.output ?? own?.validation?.output;
  const name = typeof output === "string" ? output : output?.dataset;
  const replaced = typeof name === "string" ? await entryNamed("datasets", name) : undefined;
  // The service refuses to replace a prediction log, so there is nothing to ask.
  if (replaced && replaced.origin !== "log") {
    await askBeforeReplacingDataset(name);
    if (replaced.origin !== "job" && typeof output === "object") {
      output.replace = true;
    }
  }
  await askBeforePromoting(own ?? {});
  await submitJob(request);
}

/**
 * Offers a request to be edited before it is submitted. This reaches every field of every type of job.
 * @param {object} request
 */
export function editAndSubmit(request) {
  const text = textArea({ value: writeJson(request, 2), rows: 16, required: true });
  const content = field("Request", text, "The body of POST /api/v1/jobs, for a job of any type.");
  const submit = () => confirmAndSubmit(/** @type {Doc} */ (jsonOf(text)));
  return openDialog("Submit a job", content, "Submit", submit, { draft: `job ${writeJson(request)}`, role: "write" });
}
