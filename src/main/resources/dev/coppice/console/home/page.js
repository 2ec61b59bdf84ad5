// The first page: what is failing, drifting, running and live. Its requests do not grow with the catalog.

import { get, path, withQuery } from "../api/http.js";
import { aliasLink, describeRoute, logAddress } from "../models/route.js";
import { inOrder, queueState } from "../pool/queue.js";
import { describeJob } from "../schedules/submission.js";
import { div, h } from "../ui/dom.js";
import { number, percent, plural, time } from "../ui/format.js";
import { poll } from "../ui/live.js";
import { jobLink } from "../ui/navigation.js";
import { badge, card, figures, link, notice, pageHeader } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { table } from "../ui/table.js";
import { reworded } from "../ui/wording.js";
import { welcome } from "./welcome.js";

const DAY = 86_400_000;
const MOST_JOBS = 10;

/** @typedef {Api.Page<Api.QueuedJob> & {total: number}} Jobs */

/** @param {AbortSignal} signal */
async function read(signal) {
  /** @type {[Api.Summary, Jobs, Jobs, Jobs, Api.Page<Api.Webhook>]} */
  const [summary, running, queued, failed, webhooks] = await Promise.all([
    get("summary", signal),
    get(withQuery("jobs", { state: "running", sort: "createdAt", limit: MOST_JOBS }), signal),
    get(withQuery("jobs", { state: "queued", sort: "createdAt", limit: MOST_JOBS }), signal),
    get(withQuery("jobs", { state: "failed", sort: "-finishedAt", limit: MOST_JOBS }), signal),
    get("webhooks", signal),
  ]);
  return {
    summary,
    unfinished: {
      items: inOrder([...running.items, ...queued.items]).slice(0, MOST_JOBS),
      total: running.total + queued.total,
    },
    failed: failed.items.filter(({ finishedAt = "" }) => Date.parse(finishedAt) > Date.now() - DAY),
    webhooks: webhooks.items.filter(({ lastError }) => lastError),
  };
}

/** @typedef {Awaited<ReturnType<typeof read>>} State */

/**
 * @param {number} shown
 * @param {number} count
 */
const firstOf = (shown, count) => count > shown && div("about", `The first ${shown} of ${number(count)}.`);

/** @param {State} state */
function failingCard({ summary, failed, webhooks }) {
  /** @type {[what: Child, why: string][]} */
  const rows = [];
  for (const { schedule, model = "", alias = "", detail } of summary.failing) {
    const what = schedule
      ? link(`Schedule ${schedule}`, path`#/schedules/${schedule}`)
      : link(`Log of ${model}@${alias}`, logAddress({ model, alias }));
    rows.push([what, reworded(detail)]);
  }
  webhooks.forEach(({ name, pending, lastError }) =>
    rows.push([`Webhook ${name}`, `${plural(pending, "event")} waiting. ${lastError}`]),
  );
  failed.forEach(({ id, request, error, finishedAt }) =>
    rows.push([
      [jobLink(id), h("small", {}, ` ${time(finishedAt)}`)],
      `${describeJob(request)}: ${reworded(error?.detail ?? "")}`,
    ]),
  );
  const list = table("Failing", rows, [
    ["What", ([what]) => what],
    ["Why", ([, why]) => why, "sentence"],
  ]);
  return (
    rows.length > 0 &&
    card("Failing", [list, firstOf(summary.failing.length, summary.counts.failing)], {
      about: "Schedules, logs and webhooks that fail now, and the jobs that failed in the last day.",
      actions: failed.length > 0 && link("All failed jobs", "#/jobs?state=failed", "button small"),
    })
  );
}

/** @param {Api.Summary} summary */
function driftingCard({ drifting, driftWindow, counts }) {
  const list = table("Drifting", drifting, [
    [
      "Version",
      ({ model, version }) =>
        link(`${model}@${version}`, path`#/models/${model}@${version}/drift?window=${driftWindow}`),
    ],
    ["Features", ({ features }) => features.join(", ") || "Its predictions", "sentence"],
    ["Flagged", ({ reportedAt }) => time(reportedAt), "num"],
  ]);
  return (
    drifting.length > 0 &&
    card("Drifting", [list, firstOf(drifting.length, counts.drifting)], {
      about: `Versions whose traffic was found unlike their baseline in the last ${driftWindow}.`,
    })
  );
}

/** @param {Jobs} jobs */
function runningCard({ items, total }) {
  const list = table("Running", items, [
    ["Job", ({ id }) => jobLink(id)],
    ["State", queueState],
    ["Does", ({ request }) => describeJob(request), "sentence"],
    ["Submitted", ({ createdAt }) => time(createdAt), "num"],
  ]);
  return card("Running", total > 0 && [list, firstOf(items.length, total)], {
    about: !total && "No job is running or waiting.",
    actions: link("Queue and pool", "#/pool", "button small"),
  });
}

/** @param {Api.Summary} summary */
function liveCard({ live, counts }) {
  /** @param {Api.Summary["live"][number]} alias */
  const failures = ({ requests, errors }) =>
    errors ? badge(`${number(errors)} (${percent(errors / requests)})`, "bad") : "0";
  const list = table("Live", live, [
    ["Alias", ({ model, alias }) => aliasLink(model, alias)],
    ["Points at", describeRoute, "sentence"],
    ["Requests", ({ requests }) => number(requests), "num"],
    ["Errors", failures, "num"],
    ["Since", ({ movedAt }) => time(movedAt), "num"],
  ]);
  return card("Live", live.length > 0 && [list, firstOf(live.length, counts.live)], {
    about: live.length
      ? "Aliases with a canary or a shadow, and those of models that had a request in the last day."
      : "No model has had a request in the last day.",
    actions: link("All models", "#/models", "button small"),
  });
}

/** @param {State} state */
function overview(state) {
  const { summary, unfinished, failed, webhooks } = state;
  const { counts } = summary;
  const failing = counts.failing + failed.length + webhooks.length;
  const train = needs("write", link("Train a model", "#/train", "button primary"));
  return [
    pageHeader("Home", `${plural(counts.datasets, "dataset")} and ${plural(counts.models, "model")}.`, train),
    figures([
      ["Failing", `${number(failing)}${failed.length === MOST_JOBS ? " or more" : ""}`],
      ["Drifting", number(counts.drifting)],
      ["Running or queued", number(unfinished.total)],
      ["Live aliases", number(counts.live)],
    ]),
    !counts.models &&
      !unfinished.total &&
      notice("busy", "You have data, and no model yet. Train one: it takes a dataset and the column to predict."),
    failingCard(state),
    driftingCard(summary),
    runningCard(unfinished),
    liveCard(summary),
  ];
}

/** @param {AbortSignal} signal */
export function homePage(signal) {
  const first = welcome();
  return poll(
    signal,
    5,
    () => read(signal),
    (state) => (state.summary.counts.datasets + state.summary.counts.models ? overview(state) : first),
  );
}
