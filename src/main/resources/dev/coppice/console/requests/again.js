// Runs a job of any type again, with changes.

import { get, path } from "../api/http.js";
import { stepEditor } from "../prepare/editor.js";
import { STEPS, TRANSFORM_FIELDS, withoutEmptySteps } from "../prepare/fields.js";
import { preparePage } from "../prepare/page.js";
import { trainPage } from "../train/page.js";
import { trainState } from "../train/request.js";
import { card, fold, pageHeader } from "../ui/parts.js";
import { chosenDataset } from "./chosen-dataset.js";
import { boundFields } from "./fields.js";
import { copyOfJob, jobForm } from "./job-form.js";
import { OTHER_JOBS } from "./other-jobs.js";
import { QUEUEING } from "./specs.js";
import { requestOf, stateOf } from "./state.js";

/**
 * @param {string} id
 * @param {string} type
 * @param {Doc} request
 * @param {AbortSignal} signal
 */
async function otherPage(id, type, request, signal) {
  const { title, usual, more, hasSteps } = OTHER_JOBS[type] ?? { title: `Run a ${type} job`, usual: [], more: [] };
  const specs = [...usual, ...(hasSteps ? [STEPS] : []), ...more, ...QUEUEING];
  const source = copyOfJob(id, stateOf(specs, request));
  const { state } = source;
  const dataset = await chosenDataset(source, () => editor?.refresh(0), signal);
  const editor = hasSteps
    ? stepEditor({
        steps: (state.values.steps ??= []),
        input: () => ({ dataset: dataset.now }),
        allowed: ["row"],
        quiet: true,
        onChange: source.save,
        signal,
      })
    : undefined;
  const scope = async () => editor?.columns() ?? dataset.now?.columns ?? [];
  const fields = boundFields(state, scope, (key) => {
    source.save();
    key === "dataset" && dataset.follow();
  });
  const options = fold("More options", fields.grid([...more, ...QUEUEING]));
  options.open = fields.anyGiven([...more, ...QUEUEING]);
  const sections = [
    card("Request", [fields.grid(usual), options]),
    editor && card("Steps", editor.view),
    fields.kept(),
  ];
  const read = () => withoutEmptySteps({ type, ...requestOf(specs, state) });
  return [pageHeader(title, source.about), jobForm(source, sections, read)];
}

/**
 * Where a job's request opens in a form.
 * @param {{id: string, type: string}} job
 */
export function againAddress({ id, type }) {
  switch (type) {
    case "score":
      return path`#/score?from=${id}`;
    case "evaluate":
      return path`#/compare?from=${id}`;
    default:
      return path`#/jobs/${id}/again`;
  }
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function againPage(id, signal) {
  /** @type {{request: Doc, priority: number, after?: string[]}} */
  const { request, priority, after } = await get(path`jobs/${id}`, signal);
  const whole = /** @type {Doc} */ ({ ...request, priority: priority || undefined, after });
  const { type, ...fields } = whole;
  switch (type) {
    case "train":
    case "tune":
    case "sweep":
      return trainPage(copyOfJob(id, trainState(whole)), signal);
    case "transform":
      return preparePage(copyOfJob(id, stateOf(TRANSFORM_FIELDS, fields)), signal);
    case "score":
    case "evaluate":
      location.replace(againAddress({ id, type }));
      return null;
    default:
      return otherPage(id, type, fields, signal);
  }
}
