// The options that most jobs leave alone.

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

/**
 * Those that only a model with a label has.
 * @param {string[]} datasets
 */
function supervisedOptions(datasets) {
  const heldOut = numberInput(10, { max: "99" });
  const test = select([["", "None"], ...datasets]);
  const weight = select([]);
  const onMissingLabel = select([
    ["", "Fail the job"],
    ["drop", "Drop the row"],
  ]);
  const positiveClass = input({ placeholder: "The last" });
  const gate = input({ placeholder: "Always" });
  const view = h(
    "fieldset",
    { className: "fields", ariaLabel: "For a model with a label" },
    field("Held out, in percent", heldOut, "For validation"),
    field("Test dataset", test, "Measured once, at the end"),
    field("Weight column", weight),
    field("On a missing label", onMissingLabel),
    field("Positive class", positiveClass, "Of a label with two classes"),
    field("Promote if no worse in", gate, "A metric, such as rmse or auc"),
  );
  const read = () => ({
    validation: heldOut.value ? { fraction: heldOut.valueAsNumber / 100 } : undefined,
    test: test.value ? { dataset: test.value } : undefined,
    weight: weight.value || undefined,
    onMissingLabel: textOf(onMissingLabel),
    positiveClass: textOf(positiveClass),
  });
  return { view, read, weight, gate };
}

/** @param {string[]} datasets */
export function moreSection(datasets) {
  const labelled = supervisedOptions(datasets);
  const device = select([
    ["", "A GPU if there is one"],
    ["cuda", "GPU"],
    ["cpu", "CPU"],
  ]);
  const workers = countInput(1);
  const alias = input({ placeholder: "None" });
  const steps = textArea({ placeholder: '[{"filter": "fare > 0"},\n {"derive": {"hour": "hour(pickup)"}}]' });
  const params = textArea({ placeholder: '{"subsample": 0.8}' });
  const tags = textArea({ placeholder: '{"team": "pricing"}' });
  return {
    view: fold(
      "More options",
      div(
        "fields",
        field("Device", device),
        field("Workers", workers),
        field("Promote to the alias", alias, "Such as default"),
      ),
      labelled.view,
      div("tiles", field("Steps", steps), field("Other parameters", params), field("Tags", tags)),
    ),

    /**
     * @param {Api.Column[]} columns
     * @param {boolean} supervised
     */
    show(columns, supervised) {
      const numbers = columns.filter(({ type }) => type === "integer" || type === "double");
      offer(labelled.weight, [["", "None"], ...numbers.map(({ name }) => name)]);
      labelled.view.hidden = labelled.view.disabled = !supervised;
    },

    read() {
      const metric = labelled.view.hidden ? undefined : textOf(labelled.gate);
      if (metric && !textOf(alias)) {
        throw new Error("A promotion's metric needs an alias to promote to.");
      }
      return {
        ...(!labelled.view.hidden && labelled.read()),
        steps: jsonOf(steps),
        params: objectOf(params),
        promote: textOf(alias) && { alias: textOf(alias), metric },
        device: textOf(device),
        workers: numberOf(workers),
        tags: objectOf(tags),
      };
    },
  };
}
