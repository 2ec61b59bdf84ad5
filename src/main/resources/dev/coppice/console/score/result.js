// The rows that a job wrote: the first of them, and all as a file.

import { get, path, withQuery } from "../api/http.js";
import { entryNamed } from "../api/lists.js";
import { downloads } from "../datasets/download.js";
import { coverageOf, outputName, quantilesOf } from "../models/outputs.js";
import { describe } from "../models/version-picker.js";
import { h } from "../ui/dom.js";
import { number, plural, time } from "../ui/format.js";
import { load } from "../ui/live.js";
import { datasetLink } from "../ui/navigation.js";
import { card, notice } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";

const SHOWN = 10;

/** What a score job computes is shown rounded. The user's own values never are. */
const COMPUTED = /^(prediction(_.*)?|reason_[\d_]+shap|shap_.*|bias(_\d+)?)$/;

/**
 * @param {Api.Dataset} dataset
 * @param {boolean} scored
 */
async function firstRows({ name, columns }, scored) {
  /** @type {{rows: Api.Row[]}} */
  const { rows } = await get(withQuery(path`datasets/${name}/rows`, { limit: SHOWN }));
  // The answers come first, where a wide table does not hide them.
  const first = scored ? columns.findIndex((column) => COMPUTED.test(column.name)) : 0;
  /** @type {import("../ui/table.js").Column<Map<string, Api.Value>>[]} */
  const cells = [...columns.slice(first), ...columns.slice(0, first)].map(({ name, type }) => [
    [datum(name), h("small", {}, type)],
    (row) => (scored && type === "double" && COMPUTED.test(name) ? number(row.get(name)) : datum(row.get(name))),
    type === "integer" || type === "double" ? "num" : "",
  ]);
  return table(
    "First rows",
    rows.map((row) => new Map(Object.entries(row))),
    cells,
  );
}

/**
 * What the columns mean, where their names do not say it.
 * @param {Api.Model} model
 */
function legendOf(model) {
  const { positiveClass, threshold, classes, outputs } = model;
  if (positiveClass !== undefined) {
    return [
      " The column prediction is the probability of ",
      datum(positiveClass),
      `, which is the answer from ${number(threshold)} up.`,
    ];
  }
  if (model.intervals) {
    return ` From prediction_lower to prediction_upper is each row's ${coverageOf(model)} interval.`;
  }
  if (!classes && quantilesOf(model).length < 2) {
    return undefined;
  }
  const each = Array.from({ length: Math.min(outputs, SHOWN) }, (_, i) => [
    `${i ? "," : ""} prediction_${i} for `,
    datum(outputName(model, i)),
  ]);
  const lead = classes ? " Each class has its probability:" : " Each quantile has a column:";
  return [lead, each, outputs > SHOWN ? " and so on." : "."];
}

/**
 * @param {string} name of the dataset
 * @param {Api.Job} job
 * @param {string} [scorer] the version that scored them
 */
export const writtenRows = (name, { finishedAt = "" }, scorer) =>
  load(async () => {
    const dataset = await entryNamed("datasets", name);
    if (!dataset) {
      return notice(
        "warn",
        `The dataset ${name}, which held the rows, has been deleted. Run the job again to get them.`,
      );
    }
    if (new Date(dataset.updatedAt) > new Date(finishedAt)) {
      const when = ` was replaced on ${time(dataset.updatedAt)}, so it no longer holds this job's rows.`;
      return notice("warn", h("span", {}, "The dataset ", datasetLink(name), when));
    }
    const scored = scorer !== undefined;
    const reasons = scored && dataset.columns.some((column) => /^(reason_\d|shap_)/.test(column.name));
    const model = scored && (await describe(scorer));
    const about = [
      ["The rows are in the dataset ", datasetLink(name), "."],
      dataset.rows > SHOWN && ` These are the first ${SHOWN} of ${plural(dataset.rows, "row")}.`,
      model && legendOf(model),
      reasons && " A SHAP value is how far a feature moved that row's margin, up or down.",
    ];
    return card(scored ? "Predictions" : "Result", [load(() => firstRows(dataset, scored)), downloads(name)], {
      about,
    });
  });
