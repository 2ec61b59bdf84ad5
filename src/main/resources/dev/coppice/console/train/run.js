// Whether a training request is run once, tuned, or timed on pools of several sizes.

import { div, fill } from "../ui/dom.js";
import {
  countInput,
  field,
  input,
  numberInput,
  numberOf,
  objectOf,
  radios,
  select,
  textArea,
  textOf,
} from "../ui/fields.js";

const RUNS = [
  { value: "train", text: "Train once", hint: "With these settings" },
  { value: "tune", text: "Tune", hint: "Try many settings, and keep the best" },
  { value: "sweep", text: "Size a pool", hint: "Time several numbers of workers" },
];

/** @returns {Section} */
function tuning() {
  const trials = countInput(20);
  const metric = input({ placeholder: "The objective's" });
  const space = textArea({ rows: 2, placeholder: '{"max_depth": {"min": 3, "max": 10}}' });
  return {
    view: [
      div("fields", field("Trials", trials), field("Metric", metric, "Such as auc or mae")),
      field("Search space", space, "Left empty, the usual parameters are searched"),
    ],
    read: () => ({ trials: numberOf(trials), metric: textOf(metric), space: objectOf(space) }),
  };
}

/** @returns {Section} */
function sweeping() {
  const workers = input({ value: "1, 2", required: true, pattern: String.raw`\s*\d+([,\s]+\d+)*\s*` });
  const scaling = select([
    ["strong", "Strong: the same rows"],
    ["weak", "Weak: the same rows a worker"],
  ]);
  const samples = numberInput(3, { min: "2", step: "1" });
  return {
    view: div(
      "fields",
      field("Numbers of workers", workers, "Separated by commas"),
      field("Scaling", scaling),
      field("Samples of each", samples),
    ),
    read: () => ({
      workerCounts: workers.value.match(/\d+/g)?.map(Number),
      scaling: scaling.value,
      samples: numberOf(samples),
    }),
  };
}

export function runSection() {
  const run = radios("Run", RUNS);
  const settings = div("stack");
  const sections = new Map([
    ["tune", tuning()],
    ["sweep", sweeping()],
  ]);
  return {
    choice: run,
    view: [run.view, settings],

    /** @param {boolean} supervised without a label, no score ranks the trials */
    show(supervised) {
      run.allow("tune", supervised);
      fill(settings, sections.get(run.value())?.view);
    },

    /** @param {Record<string, unknown>} train */
    wrap(train) {
      const section = sections.get(run.value());
      const { tags, workers, ...inner } = train;
      return section ? { type: run.value(), train: inner, tags, workers, ...section.read() } : train;
    },
  };
}
