// The Train form's state, to and from the request of a train, a tune or a sweep job.

import { withoutEmptySteps } from "../prepare/fields.js";
import { merged, requestOf, stateOf } from "../requests/state.js";
import { isObject } from "../requests/syntax.js";
import { TRAIN_FIELDS } from "./fields.js";

/** These stand on a tuning or a sweep itself, and not on the training within it. */
const OF_THE_JOB = ["workers", "budgetSeconds", "timeoutSeconds", "tags", "priority", "after"];

/**
 * @param {Doc} doc
 * @param {string[]} keys
 * @returns {[those: Doc, others: Doc]}
 */
function split(doc, keys) {
  const entries = Object.entries(doc).filter(([, value]) => value !== undefined);
  return [
    Object.fromEntries(entries.filter(([key]) => keys.includes(key))),
    Object.fromEntries(entries.filter(([key]) => !keys.includes(key))),
  ];
}

/**
 * The name that a model gets if it is given none.
 * @param {Doc} values
 */
export const defaultModel = ({ dataset, label, algorithm }) =>
  [dataset, algorithm === "kmeans" ? "clusters" : label?.replace(/[^\w.-]+/g, "-")]
    .filter(Boolean)
    .join("-")
    .slice(0, 128)
    .replace(/-+$/, "");

/** @param {Doc} job */
export function trainState({ type, train, ...rest }) {
  const [own, outer] = train ? split(rest, OF_THE_JOB) : [rest, {}];
  const { type: _, workers, ...inner } = train ?? {};
  const flat = { ...inner, ...own, $run: type, [`$${type}`]: { ...outer, train: workers ? { workers } : {} } };
  const { validation = {}, threshold, algorithm, classWeights } = flat;
  flat.$way = ["where", "dataset", "folds"].find((way) => way in validation);
  flat.$goal = ["maximize", "minRecall", "minPrecision"].find((goal) => threshold?.[goal] !== undefined);
  if (classWeights === "balanced") {
    [flat.$kind, flat.classWeights] = [{ classWeights }, undefined];
  } else if (isObject(classWeights) && Object.keys(classWeights).length) {
    flat.$kind = { classWeights: "byClass" };
  }
  if (algorithm === "kmeans") {
    flat.$way = undefined;
    [flat.$kmeans, flat.rounds] = [{ rounds: flat.rounds }, undefined];
  } else if (algorithm === "randomForest" && flat.params) {
    const [depth, others] = split(flat.params, ["max_depth"]);
    [flat.$forest, flat.params] = [{ params: depth }, others];
  }
  return stateOf(TRAIN_FIELDS, flat);
}

/**
 * @param {FormState} state
 * @returns {Doc}
 */
export function trainRequest(state) {
  const {
    $run = "train",
    $way,
    $goal,
    $kind,
    $tune,
    $sweep,
    $forest,
    $kmeans,
    ...own
  } = requestOf(TRAIN_FIELDS, state);
  const named = { dataset: own.dataset, model: defaultModel(state.values), ...own };
  const train = withoutEmptySteps(
    [
      $forest,
      $kmeans,
      $kind?.classWeights === "balanced" && $kind,
      $way === "none" && { validation: { fraction: 0 } },
    ].reduce(merged, named),
  );
  if ($run === "train") {
    return { type: "train", ...train };
  }
  const [ofTheJob, inner] = split(train, OF_THE_JOB);
  return merged({ type: $run, train: inner, ...ofTheJob }, $run === "tune" ? $tune : $sweep);
}
