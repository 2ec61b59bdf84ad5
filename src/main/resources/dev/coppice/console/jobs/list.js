import { h } from "../ui/dom.js";
import { duration, NONE, time } from "../ui/format.js";
import { pagedList } from "../ui/list.js";
import { jobLink, versionLink } from "../ui/navigation.js";
import { badge, button, empty, link, pageHeader } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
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

const STATES = ["queued", "running", "succeeded", "failed", "cancelled"];
const TYPES = ["train", "tune", "score", "evaluate", "transform", "profile", "baseline", "sweep", "allReduce"];

/** @param {AbortSignal} signal */
export function jobsPage(signal) {
  const header = pageHeader(
    "Jobs",
    "All work on datasets, with its progress and its result.",
    needs(
      "write",
      button("Submit JSON", () => editAndSubmit({ type: "score", dataset: "", model: "", output: { dataset: "" } })),
    ),
    needs("write", link("Train a model", "#/train", "button primary")),
  );
  const list = pagedList({
    label: "Jobs",
    route: "jobs",
    sort: "-createdAt",
    search: "Id, name or tag",
    filters: [
      { name: "state", label: "State", options: STATES },
      { name: "type", label: "Type", options: TYPES },
      { name: "dataset", label: "Dataset", hint: "Its whole name" },
      { name: "model", label: "Model", hint: "fare or fare@3" },
      { name: "since", label: "Since", type: "date" },
    ],
    columns: /** @type {import("../ui/table.js").Column<Api.Job>[]} */ ([
      ["Job", ({ id }) => jobLink(id)],
      ["Type", ({ type }) => type],
      ["State", state],
      ["Dataset", (job) => subjectOf(job).dataset ?? NONE],
      ["Model", modelOf],
      ["Tags", tagBadges, "wrap"],
      ["Took", (job) => elapsed(job) ?? NONE, "num", "-duration"],
      ["Submitted", ({ createdAt }) => time(createdAt), "num", "-createdAt"],
    ]),
    empty: empty("No jobs yet", "Train a model or profile a dataset, and follow it here."),
    seconds: 2,
    signal,
  });
  return [header, list.view];
}
