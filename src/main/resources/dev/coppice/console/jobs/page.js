import { jobEvents } from "../api/events.js";
import { get, path, request, send } from "../api/http.js";
import { writeJson } from "../api/json.js";
import { lineageLink } from "../lineage/page.js";
import { jobSteps } from "../prepare/job-steps.js";
import { scheduleButton } from "../schedules/form.js";
import { againAddress } from "../requests/again.js";
import { confirmThen } from "../ui/dialog.js";
import { div, fill, refill } from "../ui/dom.js";
import { time } from "../ui/format.js";
import { load, poll } from "../ui/live.js";
import { datasetLink, go } from "../ui/navigation.js";
import { button, card, code, facts, fold, link, pageHeader } from "../ui/parts.js";
import { requestView } from "../ui/request-view.js";
import { needs } from "../ui/roles.js";
import { learningCurve } from "./curve.js";
import { elapsed, subjectOf, tagBadges } from "./list.js";
import { failure, hasEnded, stateBadge, untilEnd } from "./progress.js";
import { resultOf } from "./results.js";

/** @param {Api.Job} job */
function header(job) {
  const { id } = job;
  const { dataset } = subjectOf(job);
  const cancel = () =>
    confirmThen(`Cancel job ${id}?`, "It stops, and leaves no model or dataset.", "Cancel the job", () =>
      send("POST", path`jobs/${id}/cancel`),
    );
  const remove = () =>
    confirmThen(`Delete job ${id}?`, "Its result and its log are deleted. What it made stays.", "Delete", () =>
      send("DELETE", path`jobs/${id}`).then(() => go("#/jobs")),
    );
  return pageHeader(
    [`Job ${id} `, stateBadge(job.state)],
    [`${/^[aeiou]/.test(job.type) ? "An" : "A"} ${job.type} job`, dataset && [" on ", datasetLink(dataset)]],
    needs("write", hasEnded(job) ? button("Delete", remove, "bad") : button("Cancel", cancel, "bad")),
    needs("write", link("Run again", againAddress(job), "button")),
    job.state === "succeeded" && [lineageLink("jobs", id), scheduleButton(job)],
  );
}

/**
 * The log is read when it is first unfolded, and again as long as the job may add to it.
 * @param {Api.Job} job
 * @param {AbortSignal} signal
 */
function log(job, signal) {
  const part = div("stack");
  const read = async () => (await request(path`jobs/${job.id}/logs`, { signal })).text();
  /** @param {string} text */
  const render = (text) => code(text || "Nothing yet.");
  const build = () => (hasEnded(job) ? read().then(render) : poll(signal, 2, read, render));
  const folded = fold("Log", part);
  folded.addEventListener("toggle", () => fill(part, load(build)), { once: true });
  return folded;
}

/** @param {Api.Job} job */
const timeline = (job) =>
  facts([
    ["Submitted", time(job.createdAt)],
    ["Took", elapsed(job)],
    ["Attempts", job.attempts > 1 && String(job.attempts)],
    ["Tags", Object.keys(job.tags).length > 0 && tagBadges(job)],
  ]);

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function jobPage(id, signal) {
  /** @type {Api.Job} */
  const first = await get(path`jobs/${id}`, signal);
  const curve = learningCurve(first);
  const [top, outcome, steps, times] = [div("stack"), div("stack"), div("stack"), div("stack")];

  /** @param {Api.Job} job */
  function show(job) {
    refill(top, header(job));
    fill(times, timeline(job));
    fill(steps, jobSteps(job, signal));
    curve.markBest(job);
    fill(outcome, hasEnded(job) ? [failure(job), resultOf(job, curve.view) ?? curve.view] : running(job));
  }

  /** @param {Api.Job} job */
  function running(job) {
    let queued = job.state === "queued";
    const progress = untilEnd(job, signal, show, (events) => {
      curve.add(events);
      if (queued && events.length) {
        queued = false;
        refill(top, header({ ...job, state: "running" }));
      }
    });
    return [progress, curve.view];
  }

  if (hasEnded(first)) {
    for await (const events of jobEvents(id, signal)) {
      curve.add(events);
    }
  }
  show(first);
  const request = fold("Request", code(writeJson(first.request, 2)));
  const asCode = requestView(() => ({ route: "jobs", body: first.request }));
  return [top, outcome, steps, card("Details", [times, request, asCode, log(first, signal)])];
}
