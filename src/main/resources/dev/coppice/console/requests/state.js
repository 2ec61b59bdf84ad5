// A request as a form's values, and back. What no field can show is kept beside them, so none of it is lost.

import { isObject, TEXT } from "./syntax.js";

/**
 * @param {FieldSpec} spec
 * @param {Doc} values
 */
export const applies = (spec, values) => spec.when?.(values) ?? true;

/**
 * Whether a field can show the value as it is.
 * @param {Side} spec
 * @param {unknown} value
 * @returns {boolean}
 */
function fits(spec, value) {
  switch (spec.kind) {
    case "flag":
      return value === true;
    case "choice":
      return spec.options?.some(([option]) => option === value) ?? false;
    case "columns":
    case "datasets":
      return Array.isArray(value);
    case "pairs":
      return isObject(value) && Object.values(Object(value)).every((item) => spec.values && fits(spec.values, item));
    default:
      return value !== "" && (spec.syntax ?? TEXT).write(value) !== undefined;
  }
}

/**
 * @param {Doc} doc
 * @param {string[]} path
 * @returns {FormState["kept"]}
 */
const leaves = (doc, path = []) =>
  Object.entries(doc).flatMap(([key, value]) =>
    isObject(value) ? leaves(value, [...path, key]) : value === undefined ? [] : [[[...path, key], value]],
  );

/**
 * @param {FieldSpec[]} specs in which a field comes before any that holds it, and after any that its `when` reads
 * @param {Doc} request
 * @returns {FormState}
 */
export function stateOf(specs, request) {
  const rest = structuredClone(request);
  /** @type {Doc} */
  const values = {};
  for (const spec of specs) {
    const path = spec.key.split("/");
    const parent = path.slice(0, -1).reduce((doc, key) => doc?.[key], rest);
    const last = path.at(-1) ?? "";
    if (isObject(parent) && parent[last] !== undefined && applies(spec, values) && fits(spec, parent[last])) {
      const isEmpty = spec.kind === "pairs" && !Object.keys(parent[last]).length;
      values[spec.key] = isEmpty ? undefined : parent[last];
      delete parent[last];
    }
  }
  return { values, kept: leaves(rest) };
}

/**
 * One object with the fields of both, at every depth. The second's win.
 * @param {Doc} doc
 * @param {Doc | false | undefined} more
 * @returns {Doc}
 */
export const merged = (doc, more) =>
  Object.entries(more || {}).reduce(
    (all, [key, value]) => ({ ...all, [key]: isObject(all[key]) && isObject(value) ? merged(all[key], value) : value }),
    doc,
  );

/** @param {FormState["kept"][number]} entry */
const nested = ([path, value]) => /** @type {Doc} */ (path.reduceRight((inner, key) => ({ [key]: inner }), value));

/**
 * @param {FieldSpec[]} specs
 * @param {FormState} state
 * @returns {Doc}
 */
export function requestOf(specs, { values, kept }) {
  /** @type {FormState["kept"]} */
  const shown = specs
    .filter((spec) => values[spec.key] !== undefined && applies(spec, values))
    .map(({ key }) => [key.split("/"), values[key]]);
  // The fields come first in the request's order, and also last, so that they win over what was kept.
  return [...shown, ...kept, ...shown].map(nested).reduce(merged, {});
}
