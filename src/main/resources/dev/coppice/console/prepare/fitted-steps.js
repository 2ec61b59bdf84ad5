// The steps that learn from the rows, or from another dataset. What they learn is stored with a model.

import { choice, column, columns, dataset, figure, flag, pairs, REQUIRED, text, words } from "../requests/specs.js";
import { VALUE } from "../requests/syntax.js";
import { keys, list } from "./phrases.js";
import { CODING, EVERY, SEED, SOME } from "./row-steps.js";

const THERE = column("", "Its name there", { other: true, placeholder: "The same" });

/** The fields by which a lookup or a join finds its rows. */
export const MATCHING = [
  dataset("dataset", "Other dataset", REQUIRED),
  columns("columns", "Columns to add", { other: true, placeholder: "All but the keys" }),
  pairs("on", "Keys", column("", "Key column"), THERE, REQUIRED),
  text("suffix", "Suffix for a name that is taken", { placeholder: "_right", more: true }),
];

const FOLDS = [
  figure("folds", "Folds", { placeholder: "5", more: true }),
  column("groupBy", "Keep in one fold by", { placeholder: "Nothing", more: true }),
  SEED,
];

/** @type {StepSpec[]} */
export const FITTED = [
  {
    type: "fillMissing",
    marker: "strategy",
    start: { strategy: "median" },
    title: "Fill gaps with the mean or median",
    about: "The columns become doubles.",
    fields: [
      EVERY,
      choice("strategy", "Fill with", [
        ["median", "The median"],
        ["mean", "The mean"],
      ]),
    ],
    says: (body) => `Fill the gaps of ${list(body.columns)} with the ${body.strategy}`,
  },
  {
    type: "normalize",
    title: "Normalize",
    about: "Subtracts each column's mean, and divides by its deviation.",
    fields: [EVERY],
    says: (body) => `Scale ${list(body.columns)} to a mean of 0 and a deviation of 1`,
  },
  {
    type: "categorify",
    title: "Code categories",
    about: "Replaces values by integer codes. Rare and unseen values share one.",
    fields: [
      SOME,
      figure("minCount", "Fewest rows for a code", { placeholder: "1" }),
      figure("maxSize", "Most codes", { placeholder: "10000000", more: true }),
      CODING,
    ],
    says: (body) => `Replace the values of ${list(body.columns)} by codes`,
  },
  {
    type: "bucketize",
    marker: "quantiles",
    start: { quantiles: 10 },
    title: "Bucket by quantiles",
    about: "Cuts numbers into buckets of about equal numbers of rows.",
    fields: [SOME, figure("quantiles", "Buckets", REQUIRED), CODING],
    says: (body) => `Cut ${list(body.columns)} into ${body.quantiles} buckets of about equal size`,
  },
  {
    type: "targetEncode",
    title: "Encode by the label",
    about: "Replaces each value by the mean label of its rows. No row sees its own label.",
    fields: [
      SOME,
      column("label", "Mean of", { placeholder: "The model's label" }),
      text("suffix", "Suffix", { placeholder: "None", hint: "With one, the columns stay too", more: true }),
      figure("smoothing", "Smoothing", { placeholder: "20", hint: "In rows", more: true }),
      flag("perClass", "Its numbers are classes", { more: true }),
      ...FOLDS,
    ],
    says: (body) => `Encode ${list(body.columns)} by the mean of ${body.label ?? "the label"}`,
  },
  {
    type: "groupStats",
    title: "Add group statistics",
    about: "Adds statistics of a column over the rows that have the same keys.",
    fields: [
      columns("keys", "Keys", REQUIRED),
      column("column", "Column", { placeholder: "None: count the rows" }),
      words("stats", "Statistics", { placeholder: "All", hint: "Any of count, mean, deviation, min, max" }),
      text("prefix", "Prefix of their names", { placeholder: "As in amount_by_shop_", more: true }),
      ...FOLDS,
    ],
    says: (body) =>
      `Add the ${list(body.stats, body.column ? "statistics" : "count")} of ${body.column ?? "the rows"} by ${list(body.keys)}`,
  },
  {
    type: "lookup",
    title: "Look up in another dataset",
    about: "Adds columns of the row that has the same key, or missing values. A model keeps a copy of them.",
    fields: [
      ...MATCHING,
      pairs("time", "As of a time", column("", "Time column"), THERE, {
        hint: "It then takes the key's last row before that time.",
        more: true,
      }),
      text("tolerance", "No older than", { syntax: VALUE, placeholder: "Any age", hint: "Such as 7 days", more: true }),
      flag("allowExactMatches", "Take a row of that very time too", { more: true }),
    ],
    says: (body) => `Look up ${list(body.columns, "the other columns")} in ${body.dataset} by ${keys(body.on)}`,
  },
];
