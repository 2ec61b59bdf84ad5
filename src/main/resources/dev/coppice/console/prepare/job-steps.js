// The steps that a job ran, and the rows that each dropped.

import { get, path } from "../api/http.js";
import { pipelineLink } from "../pipelines/list.js";
import { div, h } from "../ui/dom.js";
import { number, percent, plural } from "../ui/format.js";
import { load } from "../ui/live.js";
import { badge, card, notice } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { stepList } from "./step-list.js";
import { needsWholeTable, specOf } from "./steps.js";

/**
 * @param {Doc[]} steps all of the job's
 * @param {Doc} result
 */
function counted(steps, { dropped = [], tableSteps = [], rows }) {
  const tables = [...tableSteps];
  /** @type {number | undefined} */
  let reaching = rows?.read;
  return stepList(steps, (step, i) => {
    const whole = needsWholeTable(step) && tables.shift();
    /** @type {number | undefined} */
    const lost = dropped.find((/** @type {Api.DroppedRows} */ entry) => entry.step === i)?.rows;
    const before = whole ? whole.rowsIn : reaching;
    reaching = whole ? whole.rowsOut : reaching && reaching - (lost ?? 0);
    const text =
      lost === undefined
        ? whole && `Made ${plural(whole.rowsOut, "row")} of ${number(whole.rowsIn)}`
        : `Dropped ${number(lost)} of ${plural(before ?? lost, "row")}${before ? ` (${percent(lost / before)})` : ""}`;
    return text && div("outcome", badge(text, lost === 0 ? undefined : "busy"));
  });
}

/**
 * Nothing, if the job has no steps.
 * @param {Doc} job
 * @param {AbortSignal} signal
 */
export function jobSteps(job, signal) {
  const request = job.request.train ?? job.request;
  const result = job.result?.best ?? job.result ?? {};
  const applied = result.pipeline?.applied ?? job.pinned?.pipeline;
  /** @type {Api.DroppedRows[]} */
  const dropped = result.dropped ?? [];

  /**
   * Its steps may have come from a pipeline or a version, which counts first and may be gone.
   * @returns {Promise<Doc[] | undefined>}
   */
  async function allSteps() {
    const route = request.continueFrom
      ? job.result && path`models/${result.model}@${result.version}`
      : applied && path`pipelines/${applied}`;
    /** @type {{steps: Doc[]} | undefined} */
    const stored = route ? await get(route, signal).catch(() => undefined) : { steps: [] };
    const steps = stored && [...stored.steps, ...(request.continueFrom && route ? [] : (request.steps ?? []))];
    return dropped.every(({ step, type }) => steps?.[step] && specOf(steps[step]).type === type) ? steps : undefined;
  }

  async function content() {
    const steps = await allSteps();
    const saved = result.pipeline?.saved;
    return [
      saved && notice("good", h("span", {}, "They are saved as the pipeline ", pipelineLink(saved), ".")),
      steps
        ? counted(steps, result)
        : table("Dropped rows", dropped, [
            ["Step", ({ step, type }) => `${step + 1}: ${type}`],
            ["Rows dropped", ({ rows }) => number(rows), "num"],
          ]),
      result.rows?.missingLabel > 0 &&
        div("about", `After the steps, ${plural(result.rows.missingLabel, "row")} had no label.`),
    ];
  }

  const about = applied && ["Those of ", pipelineLink(applied), " come first."];
  return (applied || request.steps?.length > 0 || dropped.length > 0) && card("Steps", load(content), { about });
}
