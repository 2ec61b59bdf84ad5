// The fields of the types of job that have no page of their own.

import * as spec from "./specs.js";

const { columns, figure, figures, DEVICE, REQUIRED, WORKERS } = spec;

const DATASET = spec.dataset("dataset", "Dataset", REQUIRED);
const MODEL = spec.model("model", "Model", { required: true, hint: "A name, or a version such as fare@3" });

/** @type {Record<string, {title: string, usual: FieldSpec[], more: FieldSpec[], hasSteps?: boolean}>} */
export const OTHER_JOBS = {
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
