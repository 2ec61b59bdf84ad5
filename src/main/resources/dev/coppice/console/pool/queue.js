// The jobs that run and those that wait.

import { get, path, send, withQuery } from "../api/http.js";
import { wholePercent } from "../jobs/progress.js";
import { describeJob } from "../schedules/submission.js";
import { openDialog } from "../ui/dialog.js";
import { div, h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { field, input } from "../ui/fields.js";
import { number, plural } from "../ui/format.js";
import { poll } from "../ui/live.js";
import { jobLink } from "../ui/navigation.js";
import { badge, card, link, rowButton } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { table, unseen } from "../ui/table.js";

const MOST_READ = 1000;
const MOST_SHOWN = 100;

/** The job that is next waits for capacity. Those that lack workers or other jobs have no turn yet. */
const REASONS = ["capacity", "turn", "workers", "jobs"];

/** @param {Api.QueuedJob} job */
const rank = ({ state, waitingFor }) => (state === "running" ? -1 : REASONS.indexOf(waitingFor?.reason ?? "turn"));

/** @param {Api.QueuedJob[]} jobs */
export const inOrder = (jobs) =>
  jobs.toSorted((a, b) => rank(a) - rank(b) || b.priority - a.priority || Number(a.id) - Number(b.id));

/** @param {Api.QueuedJob} job */
export const queueState = ({ id, state, progress, waitingFor }) =>
  state === "running"
    ? [
        badge(`running ${wholePercent(progress)}`, "busy"),
        h("progress", { value: progress, ariaLabel: `Progress of job ${id}` }),
      ]
    : badge(waitingFor?.reason === "capacity" ? "next" : "queued");

/** @param {Api.QueuedJob} job */
const waitsFor = ({ waitingFor }) =>
  waitingFor && [waitingFor.detail, waitingFor.jobs.slice(0, 5).map((id) => [" ", jobLink(id)])];

/**
 * @param {Api.QueuedJob} job
 * @param {() => Promise<void>} refresh
 */
function prioritize({ id, priority: present }, refresh) {
  const route = path`jobs/${id}/priority`;
  const priority = input({ type: "number", required: true, min: "-100", max: "100", step: "1", value: `${present}` });
  const body = () => ({ priority: priority.valueAsNumber });
  const hint = "From -100 to 100. A higher one starts first, and stops no running job.";
  return openDialog(
    `Priority of job ${id}`,
    field("Priority", gives(priority, "/priority"), hint),
    "Save",
    () => send("PUT", route, body()).then(refresh),
    { request: () => ({ method: "PUT", route, body: body() }) },
  );
}

/**
 * @param {Api.QueuedJob & {after?: string[]}} job
 * @param {(Api.QueuedJob & {after?: string[]})[]} all
 * @param {() => Promise<void>} refresh
 */
function cancel({ id, request, state, progress }, all, refresh) {
  const route = path`jobs/${id}/cancel`;
  const later = all.filter(({ after }) => after?.includes(id)).map((job) => job.id);
  const loss = [
    `${describeJob(request)}. `,
    state === "running" ? `It is ${wholePercent(progress)} done, and that work is lost.` : "It leaves the queue.",
    later.length > 0 && ` ${plural(later.length, "job")} that must come after it will fail: ${later.join(", ")}.`,
  ];
  return openDialog(`Cancel job ${id}?`, h("p", {}, loss), "Cancel the job", () => send("POST", route).then(refresh), {
    request: () => ({ route }),
  });
}

/** @param {AbortSignal} signal */
export function queueCard(signal) {
  /** @type {() => Promise<Api.Page<Api.QueuedJob> & {total: number}>} */
  const read = () => get(withQuery("jobs", { state: "queued,running", sort: "createdAt", limit: MOST_READ }), signal);
  return poll(signal, 2, read, ({ items, total }, refresh) => {
    /** @param {Api.QueuedJob} job */
    const actions = (job) =>
      div(
        "actions",
        [
          ...(job.state === "queued"
            ? [rowButton("Priority", `of job ${job.id}`, () => prioritize(job, refresh))]
            : []),
          rowButton("Cancel", `job ${job.id}`, () => cancel(job, items, refresh), "bad"),
        ].map((control) => needs("write", control)),
      );
    const jobs = table("Queue", inOrder(items).slice(0, MOST_SHOWN), [
      ["Job", ({ id }) => jobLink(id)],
      ["State", queueState],
      ["Does", ({ request }) => describeJob(request), "sentence"],
      ["Waits for", waitsFor, "sentence"],
      ["Priority", ({ priority }) => number(priority), "num"],
      [unseen("Actions"), actions],
    ]);
    const all = total > MOST_SHOWN && link(`All ${number(total)} jobs`, "#/jobs?state=queued,running");
    return card("Queue", total > 0 && [jobs, all], {
      about: total
        ? "By priority, then by age. At one priority, a caller who has used the pool less goes first, and a small job may start early where it fits."
        : "No job is running or waiting.",
    });
  });
}
