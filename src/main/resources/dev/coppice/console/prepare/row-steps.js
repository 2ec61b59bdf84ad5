// The steps that work on one row at a time, and learn nothing.

import {
  choice,
  column,
  columns,
  expression,
  figure,
  figures,
  pairs,
  REQUIRED,
  text,
  TYPES,
} from "../requests/specs.js";
import { VALUE } from "../requests/syntax.js";
import { each, list } from "./phrases.js";

export const EVERY = columns("columns", "Columns", {
  placeholder: "All that suit",
  hint: "Names, or globs such as price_*",
});
export const SOME = columns("columns", "Columns", REQUIRED);
export const SEED = figure("seed", "Seed", { placeholder: "0", more: true });
export const CODING = choice(
  "as",
  "A model reads it as",
  [
    [undefined, "A number"],
    ["category", "A category"],
  ],
  { more: true },
);

/** @type {StepSpec[]} */
export const CHOOSING_ROWS = [
  {
    type: "filter",
    title: "Filter rows",
    about: "Keeps the rows for which a condition is true. A prediction skips it.",
    fields: [expression("", "Keep rows where", { required: true, placeholder: "fare > 0 AND city = 'Lima'" })],
    says: (condition) => `Keep the rows where ${condition}`,
  },
  {
    type: "dropMissing",
    title: "Drop rows with gaps",
    about: "Drops each row in which any of the columns is missing. A prediction skips it.",
    fields: [EVERY],
    says: (body) => `Drop the rows with a gap in ${list(body.columns, "any column")}`,
  },
  {
    type: "sample",
    title: "Sample rows",
    about: "Keeps a random share of the rows. A prediction skips it.",
    fields: [figure("fraction", "Share to keep", { required: true, placeholder: "0.1" }), SEED],
    says: ({ fraction }) => `Keep a random share of ${fraction} of the rows`,
  },
];

/** @type {StepSpec[]} */
export const ARRANGING_COLUMNS = [
  {
    type: "derive",
    title: "Derive columns",
    about: "Adds or replaces columns, each from an SQL expression.",
    fields: [
      pairs(
        "",
        "Derived columns",
        text("", "Name"),
        expression("", "Expression", { required: true, placeholder: "hour(pickup)" }),
        REQUIRED,
      ),
    ],
    says: (body) => `Compute ${each(body, "as")}`,
  },
  {
    type: "select",
    title: "Keep columns",
    about: "Keeps these columns, in this order.",
    fields: [columns("", "Columns", REQUIRED)],
    says: (names) => `Keep only ${list(names)}`,
  },
  {
    type: "drop",
    title: "Drop columns",
    about: "Removes these columns.",
    fields: [columns("", "Columns", REQUIRED)],
    says: (names) => `Remove ${list(names)}`,
  },
  {
    type: "rename",
    title: "Rename columns",
    about: "Renames columns all at once, so two may swap.",
    fields: [pairs("", "New names", column("", "Column"), text("", "New name", REQUIRED), REQUIRED)],
    says: (body) => `Rename ${each(body, "to")}`,
  },
  {
    type: "cast",
    title: "Change types",
    about: "A value that the new type cannot hold becomes missing.",
    fields: [pairs("", "New types", column("", "Column"), choice("", "Type", TYPES, REQUIRED), REQUIRED)],
    says: (body) => `Convert ${each(body, "to")}`,
  },
  {
    type: "cross",
    title: "Cross columns",
    about: "Adds a category for each combination of two or more columns.",
    bare: "columns",
    fields: [SOME, text("name", "Name", { placeholder: "As in a_x_b" })],
    says: (body) => `Combine ${list(body.columns)} into ${body.name ?? "one category"}`,
  },
];

/** @type {StepSpec[]} */
export const CHANGING_VALUES = [
  {
    type: "fillMissing",
    title: "Fill gaps with a value",
    about: "The value is read as each column's type.",
    fields: [EVERY, text("value", "Value", { required: true, syntax: VALUE })],
    says: (body) => `Fill the gaps of ${list(body.columns)} with ${body.value}`,
  },
  {
    type: "clip",
    title: "Clip values",
    about: "Bounds numbers or timestamps. Either bound may be left out.",
    fields: [
      EVERY,
      text("min", "At least", { syntax: VALUE, placeholder: "No bound" }),
      text("max", "At most", { syntax: VALUE, placeholder: "No bound" }),
    ],
    says: ({ columns, min, max }) =>
      `Bound ${list(columns)} to ${[min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`].filter(Boolean).join(" and ")}`,
  },
  {
    type: "apply",
    title: "Apply to each column",
    about: "Replaces each column by an expression in which _ is that column.",
    fields: [EVERY, expression("expression", "Expression", { required: true, placeholder: "nullif(_, -1)" })],
    says: (body) => `Replace ${list(body.columns)} by ${body.expression}, where _ is the column`,
  },
  {
    type: "bucketize",
    title: "Bucket by bounds",
    about: "Replaces numbers by how many of the bounds they have reached.",
    fields: [SOME, figures("bounds", "Bounds", { required: true, placeholder: "1, 2.5, 10" }), CODING],
    says: (body) => `Cut ${list(body.columns)} into buckets at ${list(body.bounds)}`,
  },
  {
    type: "hash",
    title: "Hash values",
    about: "Replaces values by one of so many buckets. A new value has a bucket too.",
    fields: [SOME, figure("buckets", "Buckets", { required: true, placeholder: "1000" }), CODING, SEED],
    says: (body) => `Hash ${list(body.columns)} into ${body.buckets} buckets`,
  },
];
