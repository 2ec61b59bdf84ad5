// How a version's recent traffic compares with its training rows.

import { get, path, withQuery } from "../api/http.js";
import { barChart, columnChart } from "../charts/bars.js";
import { failure, untilEnd } from "../jobs/progress.js";
import { div, fill, span } from "../ui/dom.js";
import { field, select } from "../ui/fields.js";
import { number, percent } from "../ui/format.js";
import { load, poll } from "../ui/live.js";
import { datasetLink, pageQuery, setPageQuery } from "../ui/navigation.js";
import { badge, button, card, empty, facts, notice } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { datum } from "../ui/table.js";
import { removeBaseline, setBaseline } from "./baseline.js";

/** @type {[string, string][]} */
const WINDOWS = [
  ["hour", "The last hour"],
  ["day", "The last day"],
  ["week", "The last week"],
];

/** @type {Record<Api.DriftStatus, [text: string, tone: Tone]>} */
const STATES = {
  stable: ["stable", "good"],
  drifted: ["drifted", "warn"],
  tooFewRows: ["too few rows", "busy"],
  noBaseline: ["no baseline", "busy"],
};

/** @param {Api.Shares} shares */
const change = ({ training, recent }) =>
  recent === undefined ? `${percent(training)} in the baseline` : `${percent(training)} → ${percent(recent)}`;

/**
 * @param {Child} title
 * @param {Api.ColumnDrift} column
 */
function columnCard(title, { name, status, psi, threshold, missing, unseen, bins: all }) {
  const bins = all.filter(({ training, recent }) => training || recent);
  // Under upright bars some names are left out, which only a range of numbers can afford.
  const chart = (unseen ? barChart : columnChart)({
    label: `Shares of ${name}`,
    of: unseen ? "Value" : "Bin",
    names: bins.map(({ label }) => label),
    size: { title: "Share of rows", kind: "share" },
    series: [
      { name: "Baseline", values: bins.map(({ training }) => training) },
      { name: "Recent", values: bins.map(({ recent }) => recent) },
    ],
    height: unseen ? 100 + 24 * Math.max(4, bins.length) : 200,
  });
  return card(
    title,
    [
      chart,
      facts([
        ["PSI", psi !== undefined && `${psi.toFixed(3)}, flagged from ${number(threshold, 2)}`],
        ["Missing", change(missing)],
        ["Unseen", unseen && change(unseen)],
      ]),
    ],
    { actions: badge(...STATES[status]) },
  );
}

/** @param {Api.Drift} drift */
function report({ status, detail, features, prediction }) {
  // Those that have drifted come first. The others keep their order, so that the cards stay put as figures change.
  const ordered = features.toSorted((a, b) => Number(b.status === "drifted") - Number(a.status === "drifted"));
  return [
    notice(STATES[status][1], detail.replace(/\(prediction\)\.$/, "the prediction.")),
    div(
      "about",
      "PSI, the population stability index, is how far the recent shares are from the baseline's. It is 0 if they are the same.",
    ),
    div(
      "tiles",
      ordered.map((feature) => columnCard(datum(feature.name), feature)),
      prediction && columnCard("The prediction", prediction),
    ),
  ];
}

/** @typedef {Api.Drift & {baseline?: {job: string, dataset: string}}} SourcedDrift */

/**
 * Where the baseline is from, and the actions that change it.
 * @param {Api.Model} model
 * @param {SourcedDrift} drift
 * @param {(job: Api.Job) => void} started
 * @param {() => Promise<void>} refresh
 */
function baselineOf(model, { status, baseline }, started, refresh) {
  const replaced = baseline ? `the baseline from ${baseline.dataset}` : "the baseline from training";
  const set = (className = "small") =>
    needs(
      "write",
      button(
        "Set a baseline",
        () => setBaseline(model, status === "noBaseline" ? undefined : replaced, started),
        className,
      ),
    );
  if (status === "noBaseline") {
    const advice =
      "This version came without its training rows. Give it a dataset as its baseline, and its traffic is compared with that.";
    return empty("Nothing to compare with", advice, set("primary"));
  }
  return div(
    "actions",
    span(
      "about",
      baseline
        ? ["The baseline is from ", datasetLink(baseline.dataset), "."]
        : "The baseline is from its training rows.",
    ),
    set(),
    baseline &&
      needs(
        "write",
        button("Remove the baseline", () => removeBaseline(model, baseline.dataset, refresh), "small bad"),
      ),
  );
}

/**
 * @param {Api.Model} model
 * @param {AbortSignal} signal
 */
export function driftTab(model, signal) {
  const period = select(WINDOWS, pageQuery().get("window") ?? undefined);
  const making = div("stack");
  const route = path`models/${model.model}@${model.version}/drift`;
  /** @type {() => Promise<SourcedDrift>} */
  const read = () => get(withQuery(route, { window: period.value }), signal);
  const follow = () =>
    poll(signal, 5, read, (drift, refresh) => {
      // The next poll says why, if the service is away.
      const reread = () => refresh().catch(() => {});
      /** @param {Api.Job} job */
      const ended = (job) => (fill(making, failure(job)), reread());
      /** @param {Api.Job} job */
      const started = (job) => fill(making, untilEnd(job, signal, ended));
      period.onchange = () => (setPageQuery({ window: period.value }), reread());
      return [baselineOf(model, drift, started, refresh), drift.status !== "noBaseline" && report(drift)];
    });
  return [div("fields", field("Traffic of", period)), making, load(follow)];
}
