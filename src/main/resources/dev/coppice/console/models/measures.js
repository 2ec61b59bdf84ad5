// What training measured, as a job's page and a version's both show it.

import { barList } from "../charts/bars.js";
import { div } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";
import { card, fold } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";
import { classifierReport } from "./classifier.js";
import { sizesCard } from "./clusters.js";

const SHOWN = 12;

/**
 * @param {Api.Measures["metrics"]} metrics
 * @returns {[name: string, value: string][]}
 */
export const metricFigures = (metrics) =>
  Object.entries(metrics).flatMap(([part, values]) =>
    Object.entries(values).map(
      ([name, value]) => /** @type {[string, string]} */ ([`${name} (${part})`, number(value)]),
    ),
  );

/**
 * Those of the last part, which is the one that training saw least of.
 * @param {Api.Measures["metrics"]} metrics
 */
export const headlineFigures = (metrics) => metricFigures(Object.fromEntries(Object.entries(metrics).slice(-1)));

/** @param {Api.Measures["metrics"]} metrics */
function metricsCard(metrics) {
  /** @type {import("../ui/table.js").Column<string>[]} */
  const columns = Object.entries(metrics).map(([part, values]) => [part, (name) => number(values[name]), "num"]);
  const names = new Set(Object.values(metrics).flatMap((values) => Object.keys(values)));
  return card("Metrics", table("Metrics", [...names], [["Metric", (name) => name], ...columns]));
}

/** @param {NonNullable<Api.Measures["importance"]>} features */
function importanceCard(features) {
  const bars = features.map(({ feature, gain, meanAbsShap }) => ({
    name: datum(feature),
    size: gain,
    text: meanAbsShap === undefined ? percent(gain) : `${percent(gain)} · ${number(meanAbsShap)}`,
  }));
  const shap = features.some(({ meanAbsShap }) => meanAbsShap !== undefined);
  const rest = bars.length > SHOWN && fold(`All ${number(bars.length)} features`, barList(bars));
  return card("Feature importance", [barList(bars.slice(0, SHOWN)), rest], {
    about: `Each feature's share of the gain${shap ? ", and its mean absolute SHAP value" : ""}`,
  });
}

/**
 * @param {Api.Measures} measures
 * @param {Child} [beside] a card to place next to the importance
 */
export const findings = ({ metrics, importance, clusterSizes, classification }, beside) => [
  div(
    "columns",
    Object.keys(metrics).length > 1 && metricsCard(metrics),
    importance && importanceCard(importance),
    clusterSizes && sizesCard(clusterSizes),
    beside,
  ),
  classification && classifierReport(classification),
];
