// What each metric means, and which way is better.

import { h } from "../ui/dom.js";
import { datum } from "../ui/table.js";

/** @typedef {[better: "higher" | "lower" | "neither", line: (at: string | undefined) => string]} Meaning */

/** @param {string | undefined} at */
const top = (at) => (at ? `the first ${at} rows of a group` : "each group");

/**
 * By the name before any `@`, which `at` follows.
 * @type {Record<string, Meaning>}
 */
const MEANINGS = {
  rmse: ["lower", () => "The typical error in the label's units, with large errors counting more."],
  mae: ["lower", () => "The mean size of an error, in the label's units."],
  rmsle: ["lower", () => "The typical error of the logarithms, so 0.1 is an error of about 10%."],
  mape: ["lower", () => "The mean error as a share of the label, so 0.1 is 10%."],
  mphe: ["lower", () => "A mean error that squares the small errors but not the large ones."],
  quantile: ["lower", () => "The pinball loss: how far the predictions are from the quantile that they aim at."],
  "poisson-nloglik": ["lower", () => "How surprising the counts are, given the predicted rates."],
  "gamma-nloglik": ["lower", () => "How surprising the positive amounts are, given the predicted means."],
  "gamma-deviance": ["lower", () => "How far each positive amount is from its prediction, by their ratio."],
  "tweedie-nloglik": ["lower", () => "How surprising amounts with many zeros are, given the predicted means."],
  logloss: ["lower", () => "How surprising the labels are, given the probabilities. Always saying 50% gives 0.693."],
  mlogloss: ["lower", () => "How surprising the true classes are, given their probabilities. Perfect is 0."],
  accuracy: ["higher", () => "The share of rows that get the right class."],
  error: ["lower", (at) => `The share of rows that get the wrong class at a threshold of ${at ?? 0.5}.`],
  merror: ["lower", () => "The share of rows whose likeliest class is the wrong one."],
  auc: ["higher", () => "The chance that a row of a class is ranked above a row outside it. Guessing gives 0.5."],
  aucpr: ["higher", () => "The area under the curve of precision by recall. Guessing gives the class's share of rows."],
  ndcg: ["higher", (at) => `How near ${top(at)} ${at ? "are" : "is"} to the ideal order, from 0 to 1.`],
  map: ["higher", (at) => `Mean average precision: how early the relevant rows come in ${top(at)}, from 0 to 1.`],
  pre: ["higher", (at) => `The share of relevant rows in ${top(at)}.`],
  "cox-nloglik": ["lower", () => "How surprising the order of the events is, given the predicted risks."],
  "aft-nloglik": ["lower", () => "How surprising the times are, censored ones included, given the predicted ones."],
  "interval-regression-accuracy": ["higher", () => "The share of predicted times that lie within their row's bounds."],
  inertia: ["lower", () => "The sum of each row's squared distance from its centre. More clusters make it smaller."],
  coverage: [
    "neither",
    () => "The share of labels within their prediction intervals. It should be near the level asked for.",
  ],
  intervalWidth: ["lower", () => "The mean width of a prediction interval, in the label's units."],
};

/**
 * A name is as in `auc`, `ndcg@10`, or `auc:tipped` for one of several labels. `line` is `what` and the direction.
 * @param {string} name
 * @returns {{better: Meaning[0], what: string, line: string} | undefined}
 */
export function meaningOf(name) {
  const [, base = "", at, label] = /^([^@:]*)(?:@([^:]*))?(?::(.*))?$/s.exec(name) ?? [];
  const meaning = Object.hasOwn(MEANINGS, base) ? MEANINGS[base] : undefined;
  if (!meaning) {
    return undefined;
  }
  const [better, line] = meaning;
  const direction = { higher: "Higher is better.", lower: "Lower is better.", neither: "" }[better];
  const what = label ? `${line(at)} This is of ${label} alone.` : line(at);
  return { better, what, line: `${what} ${direction}`.trim() };
}

/**
 * A metric's name over its meaning, for the first column of a table.
 * @param {string} name
 */
export const metricCell = (name) => [datum(name), h("small", { className: "meaning" }, meaningOf(name)?.line)];
