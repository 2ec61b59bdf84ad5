// What training measured, as a job's page and a version's both show it.

import { barList } from "../charts/bars.js";
import { div } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";
import { card, fold } from "../ui/parts.js";
import { datum } from "../ui/table.js";
import { classifierReport } from "./classifier.js";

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

/** @param {NonNullable<Api.Measures["importance"]>} features */
function importanceCard(features) {
  const bars = features.map(({ feature, gain }) => ({ name: datum(feature), size: gain, text: percent(gain) }));
  const rest = bars.length > SHOWN && fold(`All ${number(bars.length)} features`, barList(bars));
  return card("Feature importance", [barList(bars.slice(0, SHOWN)), rest], {
    about: "Each feature's share of the gain",
  });
}

/**
 * @param {Api.Measures} measures
 * @param {Child} [beside] a card to place next to the importance
 */
export const findings = ({ importance, classification }, beside) => [
  div("columns", importance && importanceCard(importance), beside),
  classification && classifierReport(classification),
];
