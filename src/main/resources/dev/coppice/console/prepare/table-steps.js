// The steps that need all the rows at once, and so run only in a transform job.

import { AGGREGATES, WINDOW_FUNCTIONS } from "../requests/functions.js";
import { choice, columns, datasets, expression, flag, pairs, REQUIRED, text } from "../requests/specs.js";
import { MATCHING } from "./fitted-steps.js";
import { each, keys, list } from "./phrases.js";
import { EVERY, SEED } from "./row-steps.js";

const DESCENDING = columns("descending", "Of those, descending", { placeholder: "None" });

/** @param {Doc} body */
const direction = ({ descending }) => (descending ? `, with ${list(descending)} descending` : "");

/** @type {StepSpec[]} */
export const WHOLE_TABLE = [
  {
    type: "groupBy",
    title: "Group rows",
    about: "Gives one row for each key.",
    fields: [
      columns("keys", "Keys", REQUIRED),
      pairs(
        "aggregates",
        "Aggregates",
        text("", "Name"),
        expression("", "Aggregate", { required: true, placeholder: "sum(fare)", calls: AGGREGATES }),
        { required: true, hint: "sum, mean, min, max, count(*), count(x) or count(DISTINCT x)" },
      ),
    ],
    says: (body) => `Make one row for each ${list(body.keys)}, with ${each(body.aggregates, "as")}`,
  },
  {
    type: "join",
    title: "Join another dataset",
    about: "Adds the columns of its rows that have the same keys.",
    fields: [
      ...MATCHING,
      choice("how", "A row with no match", [
        [undefined, "Fails the job"],
        ["left", "Is kept"],
        ["inner", "Is dropped"],
      ]),
      flag("allowRepeatedKeys", "A row may match several"),
    ],
    says: (body) =>
      `Join ${list(body.columns, "the columns")} of ${body.dataset} by ${keys(body.on)}${body.how ? `, and ${body.how === "left" ? "keep" : "drop"} the rows with no match` : ""}`,
  },
  {
    type: "union",
    title: "Append datasets",
    about: "Adds the rows of other datasets. Columns are matched by name.",
    bare: "datasets",
    fields: [
      datasets("datasets", "Other datasets", REQUIRED),
      columns("columns", "Columns to keep", { placeholder: "All" }),
      flag("allowMissingColumns", "A dataset may lack some"),
    ],
    says: (body) => `Append ${list(body.columns, "the rows")} of ${list(body.datasets)}`,
  },
  {
    type: "window",
    title: "Compute over windows",
    about: "Lags, ranks, and cumulative or rolling aggregates over the rows that have the same keys.",
    fields: [
      columns("keys", "Keys", { placeholder: "None: all rows" }),
      columns("orderBy", "Order by", { placeholder: "The dataset's order" }),
      pairs(
        "columns",
        "Window columns",
        text("", "Name"),
        expression("", "Function", { required: true, placeholder: "lag(fare)", calls: WINDOW_FUNCTIONS }),
        { required: true, hint: "Such as rank(), or sum(fare) OVER (RANGE 7 days PRECEDING)" },
      ),
      { ...DESCENDING, label: "Descending in", more: true },
      flag("tiesByValue", "Break ties by the rows' values", { more: true }),
    ],
    says: (body) =>
      `Compute ${each(body.columns, "as")}${body.keys ? ` for each ${list(body.keys)}` : ""}${body.orderBy ? `, in the order of ${list(body.orderBy)}` : ""}`,
  },
  {
    type: "sort",
    title: "Sort rows",
    about: "Missing values come last.",
    bare: "by",
    fields: [columns("by", "Sort by", REQUIRED), DESCENDING],
    says: (body) => `Sort by ${list(body.by)}${direction(body)}`,
  },
  {
    type: "distinct",
    title: "Drop duplicates",
    about: "Keeps the first of the rows that agree in these columns.",
    fields: [EVERY],
    says: (body) => `Keep the first of the rows that agree in ${list(body.columns, "every column")}`,
  },
  {
    type: "shuffle",
    title: "Shuffle rows",
    about: "Puts the rows in a random order.",
    fields: [{ ...SEED, more: false }],
    says: () => "Put the rows in a random order",
  },
];
