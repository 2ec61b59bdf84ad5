// A prediction, and the SHAP values that explain it.

import { ranking } from "../charts/bars.js";
import { div, fill, h } from "../ui/dom.js";
import { field, select } from "../ui/fields.js";
import { number, percent, plural, value } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { datum } from "../ui/table.js";
import { clusterName } from "./clusters.js";
import { coverageOf, outputKind, outputName, predictionTitle } from "./outputs.js";

const SHOWN = 15;

/** @param {number[]} values */
const sum = (values) => values.reduce((a, b) => a + b, 0);

/**
 * Beside the card, the answer as text, and which of several outputs is the largest.
 * @param {Api.Model} model
 * @param {Api.Predictions} answer
 */
export function answerCard(model, { predictions, labels, intervals }) {
  const values = predictions.flat();
  const largest = Math.max(...values.map((one) => one ?? -Infinity));
  const text = labels
    ? value(labels[0])
    : values.map((one) => (model.centres && one !== null ? clusterName(one) : number(one, 6))).join(", ");
  /** @type {[string, number][]} */
  const bars = values.map((size, i) => [outputName(model, i), size ?? 0]);
  bars.sort((a, b) => (labels ? b[1] - a[1] : 0));
  /** @type {Plot.Axis} */
  const axis = labels ? { title: "Probability", kind: "share", min: 0, max: 1 } : { title: "Prediction" };
  const ends = intervals?.[0]?.map((end) => number(end, 6));
  const view = card(predictionTitle(model), [
    h("output", { className: "answer", ariaLive: "off" }, datum(text)),
    model.positiveClass !== undefined &&
      h("p", {}, "The probability of ", datum(model.positiveClass), ` is ${percent(values[0])}.`),
    ends && h("p", {}, `Its ${coverageOf(model)} interval is from ${ends.join(" to ")}.`),
    values.length > 1 && ranking("Predicted values", outputKind(model), axis, bars, SHOWN),
  ]);
  return { view, text, output: Math.max(0, values.indexOf(largest)) };
}

/**
 * @param {string[]} features
 * @param {number[]} contributions with the bias last
 */
function shapBars(features, contributions) {
  const ranked = features
    .map((name, i) => ({ name, size: contributions[i] ?? 0 }))
    .sort((a, b) => Math.abs(b.size) - Math.abs(a.size));
  const others = ranked.splice(SHOWN).map(({ size }) => size);
  if (others.length) {
    ranked.push({ name: plural(others.length, "other feature"), size: sum(others) });
  }
  return [
    ranking(
      "SHAP values",
      "Feature",
      { title: "SHAP value" },
      ranked.map(({ name, size }) => [name, size]),
    ),
    div(
      "about",
      `With the base of ${number(contributions.at(-1))}, they add up to the margin, ${number(sum(contributions))}.`,
    ),
  ];
}

/**
 * @param {Api.Model} model
 * @param {Api.Explanations} explanations of one row
 * @param {number} first the output to start with
 */
export function explanationCard(model, { features, contributions }, first) {
  const flat = contributions.flat(2);
  const width = features.length + 1;
  const output = select(Array.from({ length: flat.length / width }, (_, i) => outputName(model, i)));
  const bars = div("stack");
  const show = () => fill(bars, shapBars(features, flat.slice(output.selectedIndex * width).slice(0, width)));
  output.selectedIndex = Math.min(first, output.length - 1);
  output.onchange = show;
  show();
  const towards =
    model.positiveClass === undefined ? "up or down" : ["towards ", datum(model.positiveClass), " or away"];
  return card("Why", [output.length > 1 && field(outputKind(model), output), bars], {
    about: ["SHAP values: how far each feature moved this prediction ", towards],
  });
}
