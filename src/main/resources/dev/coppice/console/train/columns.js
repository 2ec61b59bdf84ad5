// The label and the features.

import { div, fill, h } from "../ui/dom.js";
import { choice, field, input, offer, select } from "../ui/fields.js";
import { rowButton } from "../ui/parts.js";
import { datum } from "../ui/table.js";

export function columnsSection() {
  const label = Object.assign(select([]), { required: true });
  const labelField = field("Label", label, "The column to predict");
  const list = div("fields checklist scroller");
  /** @type {Api.Column[]} */
  let columns = [];
  /** @type {Set<string>} */
  const unticked = new Set();

  /**
   * As the service chooses them when a request names no features.
   * @param {Api.Column} column
   */
  const usable = ({ name, type }) =>
    type !== "timestamp" && type !== "unsupported" && (label.disabled ? type !== "string" : name !== label.value);

  function showFeatures() {
    const boxes = columns.map((column) => {
      const { name, type } = column;
      const box = input({
        type: "checkbox",
        disabled: !usable(column),
        checked: usable(column) && !unticked.has(name),
      });
      box.onchange = () => (box.checked ? unticked.delete(name) : unticked.add(name));
      return choice(box, [datum(name), h("span", { className: "about" }, ` ${type}`)]);
    });
    fill(list, boxes);
  }

  /** @param {Api.Column[]} left */
  function untick(left) {
    unticked.clear();
    left.forEach(({ name }) => unticked.add(name));
    showFeatures();
  }

  label.onchange = showFeatures;
  const advice = h("small");
  const shortcuts = div(
    "actions",
    rowButton("All", "of the features", () => untick([])),
    rowButton("None", "of the features", () => untick(columns)),
    advice,
  );
  return {
    label: labelField,
    features: h("fieldset", {}, h("legend", {}, "Features"), div("stack", list, shortcuts)),

    /**
     * @param {Api.Column[]} ofDataset
     * @param {boolean} supervised
     */
    show(ofDataset, supervised) {
      if (ofDataset !== columns) {
        columns = ofDataset;
        unticked.clear();
        offer(label, [["", "Choose a column"], ...columns.map(({ name }) => name)]);
      }
      label.disabled = labelField.hidden = !supervised;
      advice.textContent = supervised
        ? "A timestamp becomes a feature through a step, such as hour(pickup)."
        : 'Distances are in the features\' own units. The step {"normalize": {}} gives each the same weight.';
      showFeatures();
    },

    /** It names what to leave out, so that the columns which steps derive are features too. */
    read() {
      const exclude = columns.filter((column) => usable(column) && unticked.has(column.name)).map(({ name }) => name);
      return { label: label.disabled ? undefined : label.value, exclude: exclude.length ? exclude : undefined };
    },
  };
}
