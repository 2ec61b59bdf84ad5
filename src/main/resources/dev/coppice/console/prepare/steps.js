// Every type of step, and what can be said of one from its JSON.

import { entriesOf } from "../requests/lists.js";
import { isObject } from "../requests/syntax.js";
import { FITTED } from "./fitted-steps.js";
import { keys, list } from "./phrases.js";
import { ARRANGING_COLUMNS, CHANGING_VALUES, CHOOSING_ROWS } from "./row-steps.js";
import { WHOLE_TABLE } from "./table-steps.js";

/** @type {StepGroup[]} */
export const STEP_GROUPS = [
  { title: "Rows", reach: "row", steps: CHOOSING_ROWS },
  { title: "Columns", reach: "row", steps: ARRANGING_COLUMNS },
  { title: "Values", reach: "row", steps: CHANGING_VALUES },
  { title: "Learnt from the rows", reach: "fitted", steps: FITTED },
  { title: "The whole table", reach: "table", steps: WHOLE_TABLE },
];

const ALL = STEP_GROUPS.flatMap(({ steps }) => steps);

/** What the service writes for a field that was left out. */
const DEFAULTS = /** @type {Doc} */ ({
  as: "number",
  columns: "*",
  maxSize: "10000000",
  minCount: "1",
  seed: "0",
  smoothing: "20",
});

/**
 * @param {Doc} step
 * @returns {StepSpec}
 */
export function specOf(step) {
  const forms = ALL.filter(({ type }) => type in step);
  const spec = forms.find(({ type, marker }) => marker && step[type]?.[marker] !== undefined) ?? forms[0];
  if (!spec) {
    throw new Error(`The console does not know the step ${Object.keys(step)[0]}. Reload the page.`);
  }
  return spec;
}

/** @param {Doc} step */
export const needsWholeTable = (step) => WHOLE_TABLE.includes(specOf(step));

/**
 * @param {StepSpec} spec
 * @returns {Doc}
 */
export const newStep = ({ type, fields, start }) => ({ [type]: fields[0]?.key === "" ? null : { ...start } });

/**
 * A step's body, with the short forms written out.
 * @param {Doc} step
 */
export function bodyOf(step) {
  const { type, bare } = specOf(step);
  const body = bare && !isObject(step[type]) ? { [bare]: step[type] } : step[type];
  return bare !== "by" && type !== "window"
    ? body
    : { ...body, descending: body.descending === true ? (body.by ?? body.orderBy) : body.descending || undefined };
}

/**
 * Whether a field of a step's body says more than its default.
 * @param {Doc} body
 * @param {string} key
 */
export const isGiven = (body, key) =>
  body[key] !== undefined &&
  body[key] !== false &&
  String(body[key]) !== DEFAULTS[key] &&
  !(key === "suffix" && body.dataset && body[key] === "_right");

/**
 * A step in a sentence, and its less usual options.
 * @param {Doc} step
 */
export function inWords(step) {
  const spec = specOf(step);
  const body = bodyOf(step);
  const options = spec.fields
    .filter(({ key, more }) => (more || key === "minCount" || key.startsWith("allow")) && isGiven(body, key))
    .map(({ key, label, kind }) =>
      kind === "flag" ? label : `${label}: ${kind === "pairs" ? keys(body[key]) : list(body[key])}`,
    );
  return { sentence: `${spec.says(body)}.`, options };
}

/**
 * What a fitted step learnt, by column.
 * @param {Doc} step
 * @returns {[string, Doc][]}
 */
export const learnt = (step) =>
  specOf(step).fields[0]?.key === "" ? [] : /** @type {[string, Doc][]} */ (entriesOf(bodyOf(step).fitted));
