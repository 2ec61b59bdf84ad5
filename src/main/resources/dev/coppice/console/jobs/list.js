import { get, path } from "../api/http.js";
import { div, h } from "../ui/dom.js";
import { duration, NONE, time } from "../ui/format.js";
import { poll } from "../ui/live.js";
import { jobLink, versionLink } from "../ui/navigation.js";
import { badge, button, empty, link, pageHeader } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { stateBadge, wholePercent } from "./progress.js";
import { trainingOf } from "./results.js";
import { editAndSubmit } from "./submit.js";

/** @param {Api.Job} job */
export const elapsed = ({ startedAt, finishedAt }) =>
  startedAt && finishedAt ? duration((Date.parse(finishedAt) - Date.parse(startedAt)) / 1000) : undefined;

/** @param {Api.Job} job */
export const tagBadges = ({ tags }) => Object.entries(tags).map(([name, text]) => badge(`${name}: ${text}`));

/**
 * The part of a request that names the dataset and the model.
 * @param {Api.Job} job
 */
export const subjectOf = ({ request }) => request.train ?? request;

/** @param {Api.Job} job */
function modelOf(job) {
  const made = trainingOf(job);
  return made
    ? versionLink(made.model, made.version)
    : (subjectOf(job).model ?? job.request.models?.join(", ") ?? NONE);
}

/** @param {Api.Job} job */
const state = (job) =>
  job.state === "running"
    ? [
        badge(`running ${wholePercent(job.progress)}`, "busy"),
        h("progress", { value: job.progress, ariaLabel: `Progress of job ${job.id}` }),
      ]
    : stateBadge(job.state);

/**
 * @param {string | undefined} cursor where the page starts, if not at the newest job
 * @param {AbortSignal} signal
 */
export async function jobsPage(cursor, signal) {
  /** @type {() => Promise<Api.Page<Api.Job>>} */
  const read = () => get(`jobs?limit=25${cursor ? path`&cursor=${cursor}` : ""}`, signal);
  const header = pageHeader(
    "Jobs",
    "They run one at a time, oldest first.",
    button("Submit JSON", () => editAndSubmit({ type: "score", dataset: "", model: "", output: { dataset: "" } })),
    link("Train a model", "#/train", "button primary"),
  );
  const list = await poll(signal, 2, read, ({ items, next }) => [
    items.length
      ? table("Jobs", items, [
          ["Job", ({ id }) => jobLink(id)],
          ["Type", ({ type }) => type],
          ["State", state],
          ["Dataset", (job) => subjectOf(job).dataset ?? NONE],
          ["Model", modelOf],
          ["Tags", tagBadges, "wrap"],
          ["Took", (job) => elapsed(job) ?? NONE, "num"],
          ["Submitted", ({ createdAt }) => time(createdAt), "num"],
        ])
      : empty(cursor ? "No older jobs" : "No jobs yet", "Train a model or profile a dataset, and follow it here."),
    div(
      "actions",
      cursor && link("Newest", "#/jobs", "button"),
      next && link("Older", path`#/jobs//${next}`, "button"),
    ),
  ]);
  return [header, list];
}
