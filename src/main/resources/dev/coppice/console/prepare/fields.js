// The fields of a transform request, some of which a training request has too.

import * as spec from "../requests/specs.js";

export const DATASET = spec.dataset("dataset", "Dataset", spec.REQUIRED);
export const PIPELINE = spec.pipeline("pipeline", "Saved pipeline", {
  hint: "Its steps come first, as they were fitted",
});
/** The step editor shows it. */
export const STEPS = spec.columns("steps", "Steps");
export const SAVE = spec.name("savePipeline", "Save as the pipeline", {
  placeholder: "None",
  hint: "With what the steps learn. A name in use gets a new version",
});
export const OUTPUT = spec.name("output/dataset", "Output dataset", {
  hint: "A name for the result. It may stay empty if you save a pipeline",
});
export const RUNNING = [spec.DEVICE, spec.WORKERS, ...spec.QUEUEING];

export const TRANSFORM_FIELDS = [DATASET, PIPELINE, STEPS, OUTPUT, SAVE, ...spec.OUTPUT_OPTIONS, ...RUNNING];

/**
 * @param {Doc} request
 * @returns {Doc}
 */
export const withoutEmptySteps = (request) => ({
  ...request,
  steps: request.steps?.length ? request.steps : undefined,
});
