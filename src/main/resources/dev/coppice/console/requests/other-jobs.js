// The fields of the types of job that neither the Train form nor the Prepare form makes.

import * as spec from "./specs.js";

const { column, columns, figure, figures, flag, words, DEVICE, REQUIRED, WORKERS } = spec;

const DATASET = spec.dataset("dataset", "Dataset", REQUIRED);
const MODEL = spec.model("model", "Model", { required: true, hint: "A name, or a version such as fare@3" });
const LABEL = column("label", "Label", { placeholder: "The model's own", hint: "The column to measure against" });

/** @type {Record<string, {title: string, usual: FieldSpec[], more: FieldSpec[], hasSteps?: boolean}>} */
export const OTHER_JOBS = {
  score: {
    title: "Score a dataset",
    usual: [
      DATASET,
      MODEL,
      spec.name("output/dataset", "Output dataset", REQUIRED),
      LABEL,
      columns("keep", "Columns to keep", { placeholder: "None" }),
      flag("explain", "Write every SHAP value"),
      ...spec.only(({ explain }) => !explain, figure("explain/top", "Reasons for each row", { placeholder: "None" })),
    ],
    more: [...spec.OUTPUT_OPTIONS, DEVICE, WORKERS],
  },
  evaluate: {
    title: "Compare versions",
    usual: [
      DATASET,
      spec.models("models", "Versions", { required: true, hint: "The others are compared with the first" }),
      LABEL,
      words("metrics", "Further metrics", { placeholder: "None" }),
      columns("segments", "Segments", { placeholder: "None", hint: "Columns whose values are measured apart" }),
      columns("partialDependence/features", "Partial dependence on", { placeholder: "Nothing" }),
    ],
    more: [
      figure("partialDependence/points", "Points on a curve", { placeholder: "20" }),
      figure("partialDependence/rows", "Rows for a curve", { placeholder: "1000" }),
      DEVICE,
      WORKERS,
    ],
  },
  baseline: { title: "Take a baseline for drift", usual: [DATASET, MODEL], more: [DEVICE, WORKERS] },
  profile: {
    title: "Profile a dataset",
    usual: [
      DATASET,
      columns("columns", "Columns to profile", { placeholder: "All" }),
      figures("quantiles", "Quantiles", { placeholder: "The usual ones" }),
      figure("bins", "Bins of a histogram", { placeholder: "20" }),
      figure("top", "Commonest values", { placeholder: "10" }),
    ],
    more: [DEVICE, WORKERS],
    hasSteps: true,
  },
  allReduce: {
    title: "Time the pool's network",
    usual: [
      figure("workers", "Workers", REQUIRED),
      figures("bytes", "Sizes of the messages", { hint: "In bytes, separated by commas" }),
    ],
    more: [DEVICE],
  },
};
