import { path, send } from "../api/http.js";
import { writeJson } from "../api/json.js";
import { openDialog } from "../ui/dialog.js";
import { field, jsonOf, textArea } from "../ui/fields.js";
import { go } from "../ui/navigation.js";

/**
 * Queues a job, and shows its page.
 * @param {unknown} request
 */
export async function submitJob(request) {
  /** @type {Api.Job} */
  const job = await send("POST", "jobs", request);
  go(path`#/jobs/${job.id}`);
}

/**
 * Offers a request to be edited before it is submitted. This reaches every field of every type of job.
 * @param {object} request
 */
export function editAndSubmit(request) {
  const text = textArea({ value: writeJson(request, 2), rows: 16, required: true });
  const hint = "The body of POST /api/v1/jobs. The type is train, tune, sweep, score, evaluate, transform or profile.";
  return openDialog("Submit a job", field("Request", text, hint), "Submit", () => submitJob(jsonOf(text)));
}
