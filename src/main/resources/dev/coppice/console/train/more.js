// The options that most jobs leave alone. A group that the algorithm or the run cannot use is hidden, and is not sent.

import { div, h } from "../ui/dom.js";
import {
  countInput,
  field,
  input,
  jsonOf,
  numberInput,
  numberOf,
  objectOf,
  offer,
  select,
  textArea,
  textOf,
} from "../ui/fields.js";
import { fold } from "../ui/parts.js";
import { validationSection } from "./validation.js";

/**
 * @param {string} title
 * @param {Child[]} fields
 */
const group = (title, ...fields) =>
  h("fieldset", { className: "group" }, h("legend", {}, title), div("fields", fields));

/**
 * @param {HTMLFieldSetElement} part
 * @param {boolean} wanted
 */
const use = (part, wanted) => (part.hidden = part.disabled = !wanted);

function labelOptions() {
  const onMissingLabel = select([
    ["", "Fail the job"],
    ["drop", "Drop the row"],
  ]);
  const positiveClass = input({ placeholder: "The last" });
  const threshold = numberInput(0.5, { max: "1" });
  return {
    view: group(
      "The label",
      field("On a missing label", onMissingLabel),
      field("Positive class", positiveClass, "Of a label with two classes"),
      field("Threshold", threshold, "From which a row gets that class"),
    ),
    read: () => ({
      onMissingLabel: textOf(onMissingLabel),
      positiveClass: textOf(positiveClass),
      threshold: numberOf(threshold),
    }),
  };
}

function promotion() {
  const alias = input({ placeholder: "None" });
  const metric = input({ placeholder: "Always" });
  const slack = numberInput(0);
  const gate = h(
    "fieldset",
    { className: "contents" },
    field("If no worse in", metric, "A metric, such as rmse or auc"),
    field("Allowed regression", slack, "In the metric's units"),
  );
  function read() {
    const condition = gate.hidden ? {} : { metric: textOf(metric), maxRegression: numberOf(slack) };
    if (!textOf(alias) && Object.values(condition).some((given) => given !== undefined)) {
      throw new Error("A promotion's condition needs an alias to promote to.");
    }
    return { promote: textOf(alias) && { alias: textOf(alias), ...condition } };
  }
  return { view: group("Going live", field("Promote to the alias", alias, "Such as default"), gate), gate, read };
}

/** @param {string[]} datasets */
export function moreSection(datasets) {
  const validation = validationSection(datasets);
  const judging = group("Validation", validation.view);
  const label = labelOptions();
  const promote = promotion();
  const weight = select([]);
  const device = select([
    ["", "A GPU if there is one"],
    ["cuda", "GPU"],
    ["cpu", "CPU"],
  ]);
  const workers = countInput(1);
  const size = h("fieldset", { className: "contents" }, field("Workers", workers));
  const steps = textArea({ placeholder: '[{"filter": "fare > 0"},\n {"derive": {"hour": "hour(pickup)"}}]' });
  const params = textArea({ placeholder: '{"seed": 7}' });
  const tags = textArea({ placeholder: '{"team": "pricing"}' });
  return {
    view: fold(
      "More options",
      div("tiles", field("Steps", steps), field("Other parameters", params), field("Tags", tags)),
      group("Training", field("Weight column", weight), field("Device", device), size),
      judging,
      label.view,
      promote.view,
    ),

    /**
     * @param {Api.Column[]} columns
     * @param {{supervised: boolean, sweep: boolean}} kind a sweep sets its own workers, and keeps no model
     */
    show(columns, { supervised, sweep }) {
      const numbers = columns.filter(({ type }) => type === "integer" || type === "double");
      offer(weight, [["", "None"], ...numbers.map(({ name }) => name)]);
      validation.show(columns);
      [judging, label.view, promote.gate].forEach((part) => use(part, supervised));
      [size, promote.view].forEach((part) => use(part, !sweep));
    },

    read: () => ({
      steps: jsonOf(steps),
      params: objectOf(params),
      weight: weight.value || undefined,
      ...(!judging.hidden && validation.read()),
      ...(!label.view.hidden && label.read()),
      ...(!promote.view.hidden && promote.read()),
      device: textOf(device),
      workers: size.hidden ? undefined : numberOf(workers),
      tags: objectOf(tags),
    }),
  };
}
