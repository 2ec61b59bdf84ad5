// What training measured, as a job's page and a version's both show it.

import { ranking } from "../charts/bars.js";
import { div } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { classifierReport } from "./classifier.js";
import { sizesCard } from "./clusters.js";
import { metricCell } from "./metrics.js";

const SHOWN = 12;

/**
 * Those of the last part, which is the one that training saw least of, without those of each label, such as `auc:tipped`.
 * @param {Api.Measures["metrics"]} metrics
 * @returns {[name: string, value: string][]}
 */
export function headlineFigures(metrics) {
  const [part, values = {}] = Object.entries(metrics).at(-1) ?? [];
  return Object.entries(values)
    .filter(([name]) => !name.includes(":"))
    .map(([name, value]) => [`${name} (${part})`, number(value)]);
}

/**
 * Nothing, if there are none.
 * @param {Api.Measures["metrics"]} metrics
 * @param {string} [about]
 */
export function metricsCard(metrics, about) {
  /** @type {import("../ui/table.js").Column<string>[]} */
  const columns = Object.entries(metrics).map(([part, values]) => [part, (name) => number(values[name]), "num"]);
  const names = new Set(Object.values(metrics).flatMap((values) => Object.keys(values)));
  return (
    names.size > 0 && card("Metrics", table("Metrics", [...names], [["Metric", metricCell], ...columns]), { about })
  );
}

/** @param {unknown[]} features */
const cut = ({ length }) => (length > SHOWN ? ` The plot has the first ${SHOWN} of ${number(length)}.` : "");

/** @param {NonNullable<Api.Measures["importance"]>} features */
function importanceCard(features) {
  /** @type {[string, number][]} */
  const gains = features.map(({ feature, gain }) => [feature, gain]);
  const chart = ranking("Importance by gain", "Feature", { title: "Share of the gain", kind: "share" }, gains, SHOWN);
  return card("Feature importance", chart, {
    about: `How much of the fall in training loss came from splits on each feature.${cut(features)}`,
  });
}

/** @param {NonNullable<Api.Measures["importance"]>} features */
function shapCard(features) {
  const sizes = features
    .flatMap(({ feature, meanAbsShap: size }) =>
      size === undefined ? [] : [/** @type {[string, number]} */ ([feature, size])],
    )
    .sort((a, b) => b[1] - a[1]);
  const chart = ranking("Importance by SHAP value", "Feature", { title: "Mean absolute SHAP value" }, sizes, SHOWN);
  const about = `How far each feature moves a prediction's margin on average, in a sample of the training rows.`;
  return sizes.length > 0 && card("SHAP summary", chart, { about: about + cut(features) });
}

/**
 * @param {Api.Measures} measures
 * @param {Child} [beside] a card to place next to the importance
 */
export const findings = ({ metrics, importance, clusterSizes, classification }, beside) => [
  metricsCard(metrics),
  div(
    "columns",
    importance && [importanceCard(importance), shapCard(importance)],
    clusterSizes && sizesCard(clusterSizes),
    beside,
  ),
  classification && classifierReport(classification),
];
