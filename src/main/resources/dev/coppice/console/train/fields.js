// The fields of a training request. One that is left empty is left out, so the service's default holds.

import { DATASET, PIPELINE, SAVE, STEPS } from "../prepare/fields.js";
import * as spec from "../requests/specs.js";
import { PARAMETER, RANGE } from "../requests/syntax.js";

const { choice, column, columns, dataset, expression, figure, flag, only, pairs, text, REQUIRED } = spec;

/** @param {Doc} values */
export const hasLabel = ({ algorithm }) => algorithm !== "kmeans";
/** @param {Doc} values */
const boosts = ({ algorithm = "xgboost" }) => algorithm === "xgboost";
/** @param {Doc} values */
const isForest = ({ algorithm }) => algorithm === "randomForest";
/** @param {Doc} values */
const keepsModel = ({ $run }) => $run !== "sweep";
/** @type {(key: string, ...options: unknown[]) => (values: Doc) => boolean} */
const is =
  (key, ...options) =>
  (values) =>
    options.includes(values[key]);

export const ALGORITHMS = [
  { value: "xgboost", text: "XGBoost", hint: "Boosted trees: usually the most accurate" },
  { value: "randomForest", text: "Random forest", hint: "Averaged trees: little to tune" },
  { value: "kmeans", text: "k-means", hint: "Groups similar rows, with no label" },
];

export const RUNS = [
  { value: "train", text: "Train once", hint: "With these settings" },
  { value: "tune", text: "Tune", hint: "Try many settings, and keep the best" },
  { value: "sweep", text: "Size a pool", hint: "Time several numbers of workers" },
];

export const MODEL = spec.name("model", "Model", { hint: "Its name" });

export const ON_MISSING_LABEL = {
  ...choice("onMissingLabel", "On a missing label", [
    [undefined, "Fail the job"],
    ["drop", "Drop the row"],
  ]),
  when: hasLabel,
};

const AUTOMATIC = { placeholder: "Automatic" };

const XGBOOST_DEFAULTS = { rounds: "100", "params/max_depth": "6", "params/eta": "0.3", earlyStoppingRounds: "Never" };

/**
 * What each of XGBoost's settings is if it is left empty. The job chooses them only while no parameter is given.
 * @param {Doc} values
 * @returns {[key: string, placeholder: string][]}
 */
export function boostingPlaceholders(values) {
  const given = ["params", ...Object.keys(XGBOOST_DEFAULTS)].some((key) => values[key] !== undefined);
  const fixed = given && !values.continueFrom && values.$run !== "tune";
  return Object.entries(XGBOOST_DEFAULTS).map(([key, usual]) => [key, fixed ? usual : AUTOMATIC.placeholder]);
}

export const SETTINGS = [
  ...only(
    boosts,
    figure("rounds", "Rounds", { ...AUTOMATIC, hint: "Leave all four empty, and the job chooses them" }),
    figure("params/max_depth", "Tree depth", AUTOMATIC),
    figure("params/eta", "Learning rate", AUTOMATIC),
    figure("earlyStoppingRounds", "Stop early", { ...AUTOMATIC, hint: "After so many rounds with no gain" }),
  ),
  ...only(
    isForest,
    figure("params/trees", "Trees", { placeholder: "100" }),
    figure("$forest/params/max_depth", "Tree depth", { placeholder: "12" }),
  ),
  ...only(
    is("algorithm", "kmeans"),
    figure("params/k", "Clusters", { placeholder: "8" }),
    figure("$kmeans/rounds", "Most iterations", { placeholder: "100" }),
  ),
];

export const RUN_SETTINGS = [
  ...only(
    is("$run", "tune"),
    figure("$tune/trials", "Trials", { placeholder: "20" }),
    text("$tune/metric", "Metric", { placeholder: "The objective's", hint: "Such as auc or mae" }),
    choice("$tune/compareDefault", "If no trial beats these settings", [
      [undefined, "Keep these settings"],
      [false, "Keep the best trial"],
    ]),
    figure("$tune/train/workers", "Workers for one trial", { placeholder: "1" }),
    pairs(
      "$tune/space",
      "Search space",
      text("", "Parameter to tune"),
      text("", "Values to try", { ...REQUIRED, syntax: RANGE }),
      {
        hint: "Such as max_depth with “2, 4, 8” or “3 to 10”, or eta with “0.05 to 0.4 log”. Left empty, the usual parameters are searched.",
      },
    ),
  ),
  ...only(
    is("$run", "sweep"),
    spec.figures("$sweep/workerCounts", "Numbers of workers", REQUIRED),
    choice("$sweep/scaling", "Scaling", [
      [undefined, "Strong: the same rows"],
      ["weak", "Weak: the same rows a worker"],
    ]),
    figure("$sweep/samples", "Samples of each", { placeholder: "3" }),
  ),
];

const VALIDATION = only(
  hasLabel,
  choice("$way", "Validate on", [
    [undefined, "A random share"],
    ["where", "Rows that match"],
    ["dataset", "Another dataset"],
    ["folds", "Each fold in turn"],
    ["none", "Nothing"],
  ]),
  ...only(is("$way", undefined), figure("validation/fraction", "Share held out", { placeholder: "0.1" })),
  ...only(
    is("$way", "where"),
    expression("validation/where", "Condition", { ...REQUIRED, placeholder: "year(pickup) = 2016" }),
  ),
  ...only(is("$way", "dataset"), dataset("validation/dataset", "Validation dataset", REQUIRED)),
  ...only(
    is("$way", "folds"),
    figure("validation/folds", "Folds", REQUIRED),
    column("validation/timeColumn", "Cut the folds by time", { placeholder: "At random" }),
  ),
  ...only(
    is("$way", undefined, "folds"),
    column("validation/groupBy", "Keep together by", { placeholder: "Nothing", hint: "Such as a customer's rows" }),
    figure("validation/seed", "Seed of the split", { placeholder: "0" }),
  ),
  ...only(
    (values) => keepsModel(values) && is("$way", undefined, "where", "folds")(values),
    spec.name("validation/output/dataset", "Save the held-out rows as", { placeholder: "Nothing" }),
  ),
  dataset("test/dataset", "Test dataset", { hint: "Measured once, at the end" }),
);

const ANSWERS = only(
  hasLabel,
  text("positiveClass", "Positive class", { placeholder: "The last", hint: "Of a label with two classes" }),
  choice("$goal", "Choose the threshold", [
    [undefined, "By its value"],
    ["maximize", "For the best score"],
    ["minRecall", "For a least recall"],
    ["minPrecision", "For a least precision"],
  ]),
  ...only(
    is("$goal", undefined),
    figure("threshold", "Threshold", { placeholder: "0.5", hint: "From which a row gets that class" }),
  ),
  ...only(
    is("$goal", "maximize"),
    choice(
      "threshold/maximize",
      "Score",
      [
        ["f1", "F1"],
        ["accuracy", "Accuracy"],
        ["balancedAccuracy", "Balanced accuracy"],
      ],
      REQUIRED,
    ),
  ),
  ...only(is("$goal", "minRecall"), figure("threshold/minRecall", "Least recall", REQUIRED)),
  ...only(is("$goal", "minPrecision"), figure("threshold/minPrecision", "Least precision", REQUIRED)),
  choice("$kind/classWeights", "Weights of the classes", [
    [undefined, "As their rows are"],
    ["balanced", "Balanced"],
    ["byClass", "One by one"],
  ]),
  ...only(
    is("$kind/classWeights", "byClass"),
    pairs("classWeights", "Weights by class", text("", "Class"), figure("", "Its weight", REQUIRED), {
      ...REQUIRED,
      hint: "A class is a value of the label. One that is not named has a weight of 1.",
    }),
  ),
  flag("calibrate", "Calibrate the probabilities"),
  figure("intervals/coverage", "Coverage of intervals", {
    placeholder: "No intervals",
    hint: "For a regression, such as 0.9",
  }),
);

const COLUMNS = [
  column("weight", "Weight column", { placeholder: "None" }),
  ...only(
    hasLabel,
    columns("categorical", "Integers that are categories", { placeholder: "None" }),
    columns("labels", "Several labels", { placeholder: "None", hint: "In place of the one above" }),
    column("group", "Group to rank within", { placeholder: "None" }),
    column("offset", "Offset column", { placeholder: "None" }),
    column("labelUpperBound", "Upper bound of a survival time", { placeholder: "None" }),
  ),
];

const TRAINING = [
  ...only(boosts, spec.model("continueFrom", "Continue from", { hint: "A version, such as fare@3" })),
  ...only(
    (values) => keepsModel(values) && hasLabel(values),
    figure("budgetSeconds", "Time to find a better model", { placeholder: "None", hint: "In seconds" }),
  ),
  ...only(keepsModel, SAVE),
  pairs(
    "params",
    "Other parameters",
    text("", "Parameter"),
    text("", "Its value", { ...REQUIRED, syntax: PARAMETER }),
    {
      hint: "Such as subsample with 0.8, eval_metric with “auc, logloss”, or monotone_constraints with “age: 1, price: -1”.",
    },
  ),
];

const PROMOTION = only(
  keepsModel,
  spec.name("promote/alias", "Promote to the alias", { placeholder: "None", hint: "Such as default" }),
  ...only(
    hasLabel,
    text("promote/metric", "If no worse in", { placeholder: "Always", hint: "A metric, such as rmse or auc" }),
    figure("promote/maxRegression", "Allowed regression", { placeholder: "0", hint: "In the metric's units" }),
  ),
  flag("promote/allowNewInputs", "Even if it takes other inputs"),
  flag("promote/allowNewOutputs", "Even if it predicts something else"),
  flag("promote/endCanary", "Even if that ends a canary"),
);

/** @type {[title: string, fields: FieldSpec[], ...pointers: string[]][]} */
export const MORE = [
  ["Validation", VALIDATION, "/validation", "/test"],
  ["The answers", ANSWERS, "/threshold", "/intervals"],
  ["Other columns", COLUMNS],
  ["Training", TRAINING],
  ["Going live", PROMOTION, "/promote"],
  ["The job", [spec.DEVICE, ...only(keepsModel, spec.WORKERS), ...spec.QUEUEING]],
];

/** Those without a field of the usual kinds are shown by the page itself. */
export const TRAIN_FIELDS = [
  ...["$run", "algorithm"].map((key) => text(key, "")),
  ...only(hasLabel, column("label", "")),
  ...["features", "exclude"].map((key) => columns(key, "")),
  DATASET,
  MODEL,
  PIPELINE,
  STEPS,
  ON_MISSING_LABEL,
  ...SETTINGS,
  ...RUN_SETTINGS,
  ...MORE.flatMap(([, fields]) => fields),
];
