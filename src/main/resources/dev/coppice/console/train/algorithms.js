// Each algorithm, with its commonest settings.

import { countInput, field, input, numberInput, numberOf, textOf } from "../ui/fields.js";

/** @typedef {{view: Child, read(): {params: object, [field: string]: unknown}}} Settings */

/** @returns {Settings} */
function boosting() {
  const rounds = countInput("Automatic");
  const depth = countInput("Automatic");
  const rate = numberInput("Automatic", { max: "1" });
  const patience = countInput("Automatic");
  const parent = input({ placeholder: "Nothing" });
  return {
    view: [
      field("Rounds", rounds, "Set any of these four, and the rest are 100, 6, 0.3 and never"),
      field("Tree depth", depth),
      field("Learning rate", rate),
      field("Stop early", patience, "After so many rounds with no gain"),
      field("Continue from", parent, "A version, such as fare@3"),
    ],
    read: () => ({
      rounds: numberOf(rounds),
      earlyStoppingRounds: numberOf(patience),
      continueFrom: textOf(parent),
      params: { max_depth: numberOf(depth), eta: numberOf(rate) },
    }),
  };
}

/** @returns {Settings} */
function forest() {
  const trees = countInput(100);
  const depth = countInput(12);
  return {
    view: [field("Trees", trees), field("Tree depth", depth)],
    read: () => ({ params: { trees: numberOf(trees), max_depth: numberOf(depth) } }),
  };
}

/** @returns {Settings} */
function kmeans() {
  const clusters = countInput(8);
  const rounds = countInput(100);
  return {
    view: [field("Clusters", clusters), field("Most iterations", rounds)],
    read: () => ({ rounds: numberOf(rounds), params: { k: numberOf(clusters) } }),
  };
}

export const ALGORITHMS = [
  { value: "xgboost", text: "XGBoost", hint: "Boosted trees: usually the most accurate", section: boosting },
  { value: "randomForest", text: "Random forest", hint: "Averaged trees: little to tune", section: forest },
  { value: "kmeans", text: "k-means", hint: "Groups similar rows, with no label", section: kmeans },
];
