// What each type of job has made.

import { path, withQuery } from "../api/http.js";
import { comparison } from "../compare/result.js";
import { findings, headlineFigures, metricsCard } from "../models/measures.js";
import { describe } from "../models/version-picker.js";
import { writtenRows } from "../score/result.js";
import { div, h } from "../ui/dom.js";
import { device, duration, number, plural } from "../ui/format.js";
import { datasetLink, versionLink } from "../ui/navigation.js";
import { card, figures, link, notice, warnings } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { datum, table } from "../ui/table.js";
import { reworded } from "../ui/wording.js";
import { allReduceResult } from "./all-reduce.js";
import { columnProfiles } from "./column-profiles.js";
import { leaderboard } from "./leaderboard.js";
import { sweepResult } from "./sweep.js";

/** @param {Api.Result} result */
const cautions = ({ warnings: texts, badRows }) => [
  warnings(texts),
  badRows.count > 0 &&
    card(
      `${plural(badRows.count, "bad row")} skipped`,
      table("Bad rows", badRows.samples, [
        ["File", ({ file }) => datum(file)],
        ["Line", ({ line }) => number(line), "num"],
        ["Reason", ({ reason }) => reason, "wrap"],
      ]),
    ),
];

/**
 * @param {Api.Result} result
 * @returns {Fact}
 */
const place = (result) => ["Ran on", plural(result.workers, `${device(result.device)} worker`)];

/** @param {Api.Promotion} promotion */
const promoted = ({ alias, moved, reason }) =>
  notice(
    moved ? "good" : "warn",
    `The alias ${alias} ${moved ? "now points at it" : "has not moved"}. ${reworded(reason)}`,
  );

/**
 * Hidden until the version is known to be one that can be compared.
 * @param {string} reference
 */
function compareLink(reference) {
  const view = needs("write", link("Compare it", withQuery("#/compare", { models: reference }), "button"));
  view.hidden = true;
  describe(reference).then((model) => (view.hidden = !model?.comparable));
  return view;
}

/** @param {Api.TrainResult} result */
function newVersion(result) {
  const { model, version, promotion, rows, seconds } = result;
  return [
    notice(
      "good",
      h("span", {}, versionLink(model, version), " is ready to answer."),
      div(
        "actions",
        compareLink(`${model}@${version}`),
        needs("write", link("Score a file", withQuery("#/score", { model: `${model}@${version}` }), "button")),
        link("Try a prediction", path`#/models/${model}@${version}/predict`, "button primary"),
      ),
    ),
    promotion && promoted(promotion),
    cautions(result),
    figures([
      ...headlineFigures(result.metrics),
      ["Training rows", number(rows.train)],
      ["Training time", duration(seconds.train)],
      place(result),
    ]),
  ];
}

/**
 * @param {Api.OutputResult} result
 * @param {Api.Job} job
 */
function newDataset(result, job) {
  const { dataset, model, version = 0, rows, metrics = {} } = result;
  return [
    cautions(result),
    figures([
      ["Scored by", model && versionLink(model, version)],
      ["Rows read", rows && number(rows.read)],
      ["Rows written", rows && number(rows.written)],
      place(result),
    ]),
    dataset && writtenRows(dataset, job, model && `${model}@${version}`),
    metricsCard({ value: metrics }, `Over the ${plural(rows?.labelled ?? 0, "row")} with a label`),
  ];
}

/** @param {Api.BaselineResult} result */
const newBaseline = (result) => [
  notice(
    "good",
    h(
      "span",
      {},
      "The traffic of ",
      versionLink(result.model, result.version),
      " is now compared with the rows of ",
      datasetLink(result.dataset),
      ".",
    ),
    link("See its drift", path`#/models/${result.model}@${result.version}/drift`, "button primary"),
  ),
  cautions(result),
  figures([["Rows sampled", number(result.sampledRows)], place(result)]),
];

/**
 * The training that made the job's version, if it has made one.
 * @param {Api.Job} job
 */
export const trainingOf = (job) => (job.type === "train" ? job.result : job.type === "tune" ? job.result?.best : null);

/**
 * Nothing, unless the job has succeeded.
 * @param {Api.Job} job
 * @param {Child} curve
 * @returns {Child}
 */
export function resultOf(job, curve) {
  switch (job.type) {
    case "train":
      return job.result && [newVersion(job.result), curve, findings(job.result)];
    case "tune":
      return (
        job.result && [
          newVersion(job.result.best),
          warnings(job.result.warnings),
          leaderboard(job.result),
          curve,
          findings(job.result.best),
        ]
      );
    case "sweep":
      return job.result && sweepResult(job.id, job.result);
    case "allReduce":
      return job.result && allReduceResult(job.result);
    case "profile":
      return job.result && [cautions(job.result), columnProfiles(job.result.columns)];
    case "baseline":
      return job.result && newBaseline(job.result);
    case "evaluate":
      return job.result && [cautions(job.result), comparison(job.result)];
    case "score":
    case "transform":
      return job.result && newDataset(job.result, job);
  }
}
