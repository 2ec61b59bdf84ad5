// Short ways to describe the fields of a request.

import { listOf, NUMBER, TEXT } from "./syntax.js";

/**
 * @param {FieldSpec["kind"]} kind
 * @param {Partial<FieldSpec>} usual
 * @returns {(key: string, label: string, more?: Partial<FieldSpec>) => FieldSpec}
 */
const of =
  (kind, usual = {}) =>
  (key, label, more = {}) => ({ key, label, kind, ...usual, ...more });

export const text = of("text");
export const figure = of("text", { syntax: NUMBER });
export const figures = of("text", { syntax: listOf(NUMBER), hint: "Separated by commas" });
export const words = of("text", { syntax: listOf(TEXT), hint: "Separated by commas" });
export const name = of("name");
export const flag = of("flag");
export const column = of("column");
export const columns = of("columns");
export const expression = of("expression");
export const dataset = of("dataset");
export const datasets = of("datasets");
export const model = of("model");
export const pipeline = of("pipeline");

/**
 * @param {string} key
 * @param {string} label
 * @param {NonNullable<FieldSpec["options"]>} options
 * @param {Partial<FieldSpec>} [more]
 */
export const choice = (key, label, options, more) => of("choice", { options })(key, label, more);

/**
 * An object with an entry for each of some names.
 * @param {string} key
 * @param {string} label
 * @param {FieldSpec} names
 * @param {FieldSpec} values
 * @param {Partial<FieldSpec>} [more]
 */
export const pairs = (key, label, names, values, more) => of("pairs", { names, values })(key, label, more);

/**
 * The same fields, shown and sent only while the condition holds.
 * @param {(values: Doc) => boolean} condition
 * @param {FieldSpec[]} specs
 * @returns {FieldSpec[]}
 */
export const only = (condition, ...specs) =>
  specs.map((spec) => ({ ...spec, when: (values) => condition(values) && (spec.when?.(values) ?? true) }));

export const REQUIRED = { required: true };

/** @type {[string, string][]} */
export const TYPES = ["string", "integer", "double", "boolean", "timestamp"].map((type) => [type, type]);

export const DEVICE = choice("device", "Device", [
  [undefined, "A GPU if there is one"],
  ["cuda", "GPU"],
  ["cpu", "CPU"],
]);

export const WORKERS = figure("workers", "Workers", { placeholder: "1" });

/** What every type of job takes. */
export const QUEUEING = [
  figure("priority", "Priority", { placeholder: "0", hint: "From -100 to 100. A higher one starts first" }),
  figure("timeoutSeconds", "Time limit", { placeholder: "None", hint: "In seconds" }),
  words("after", "After the jobs", { placeholder: "None", hint: "Ids of jobs that must succeed first" }),
  pairs("tags", "Tags", text("", "Tag"), text("", "Tag's value", REQUIRED)),
];

/** Where a job's rows go, beside the name of its dataset. */
export const OUTPUT_OPTIONS = [
  choice("output/format", "Format", [
    [undefined, "Parquet"],
    ["csv", "CSV"],
  ]),
  text("output/uri", "Folder", { placeholder: "Coppice's own storage", hint: "The URI of an empty folder" }),
  text("output/connection", "Connection", { placeholder: "None", hint: "Through which that folder is reached" }),
  flag("output/perFile", "A file for each input file"),
];
