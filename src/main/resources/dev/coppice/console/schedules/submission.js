// What a job's request does, in words.

/** @param {Api.Submission} job */
export function describeJob(job) {
  const { dataset, model, models } = job.train ?? job;
  const words = {
    train: `Train ${model} on ${dataset}`,
    tune: `Tune ${model} on ${dataset}`,
    score: `Score ${dataset} with ${model}`,
    evaluate: `Evaluate ${models?.join(", ") ?? model} on ${dataset}`,
    transform: `Transform ${dataset}`,
    profile: `Profile ${dataset}`,
    baseline: `Make a baseline for ${model} from ${dataset}`,
    sweep: `Time training on ${dataset}`,
    allReduce: "Time the pool's network",
  }[job.type];
  return words ?? job.type;
}

/**
 * What each run of a job replaces, a sentence each.
 * @param {Api.Submission} job
 */
export function lossesOf(job) {
  const { model, output, validation, promote } = job.train ?? job;
  return [
    ...[output?.dataset, validation?.output?.dataset].map((name) => name && `It replaces the dataset ${name}.`),
    output?.uri && `It writes to ${output.uri}.`,
    promote &&
      `It moves ${model}@${promote.alias ?? "default"} to the new version${promote.metric ? `, if that passes on ${promote.metric}` : ""}.`,
    job.type === "baseline" && `It replaces the baseline of ${model}, and its counts of recent traffic.`,
  ].filter((text) => typeof text === "string");
}

/**
 * A job's request as it can be submitted again. The tag of the schedule that made it is not its own.
 * @param {Api.Job} job
 * @returns {Api.Submission}
 */
export function submissionOf(job) {
  const { request, priority } = /** @type {{request: Api.Submission, priority?: number}} */ (job);
  const tags = Object.entries(request.tags ?? {}).filter(([name]) => name !== "schedule");
  return { ...request, priority: priority || undefined, tags: tags.length ? Object.fromEntries(tags) : undefined };
}
