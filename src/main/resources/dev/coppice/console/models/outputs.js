// What a version's outputs stand for.

import { percent, value } from "../ui/format.js";
import { datum } from "../ui/table.js";

/**
 * Empty unless it was trained for quantiles.
 * @param {Api.Model} model
 */
export const quantilesOf = ({ objective, provenance }) =>
  objective === "reg:quantileerror" ? [provenance.training?.params["quantile_alpha"] ?? []].flat().map(value) : [];

/**
 * Its class, its label or its quantile, or else its number.
 * @param {Api.Model} model
 * @param {number} output
 */
export function outputName(model, output) {
  if (model.classes) {
    return value(model.classes[output]);
  }
  const quantile = quantilesOf(model)[output];
  return model.labels?.[output] ?? (quantile === undefined ? `Output ${output}` : `Quantile ${quantile}`);
}

/** @param {Api.Model} model */
export const outputKind = ({ classes, labels }) => (classes ? "Class" : labels ? "Label" : "Output");

/**
 * A ranker's score and a survival model's time or risk are not estimates of the label's column.
 * @param {Api.Model} model
 * @returns {Child}
 */
export function predictionTitle({ objective, provenance }) {
  const label = provenance.training?.request.label;
  if (objective.startsWith("rank:")) {
    return "Ranking score";
  }
  if (objective.startsWith("survival:")) {
    return objective === "survival:cox" ? "Relative risk" : "Predicted time";
  }
  return label ? ["Predicted ", datum(label)] : "Prediction";
}

/**
 * The share of the labels that its intervals are to hold, if it has any.
 * @param {Api.Model} model
 */
export const coverageOf = ({ intervals }) => intervals && percent(intervals.coverage);
