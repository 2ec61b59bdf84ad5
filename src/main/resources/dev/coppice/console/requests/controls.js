// The control for each kind of field.

import { div, h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { choice, field, input, nameInput, select } from "../ui/fields.js";
import { picker } from "../ui/picker.js";
import { completeExpression, completeName } from "./completion.js";
import { nameList, pairList } from "./lists.js";
import { TEXT } from "./syntax.js";

/**
 * A field's place in its form.
 * @typedef {object} Binding
 * @property {any} value its first one
 * @property {(value: unknown) => void} set undefined leaves it out of the request
 * @property {string} pointer to it in the request
 * @property {Scope} scope
 */

/**
 * @param {Side} spec
 * @param {string} value
 * @param {Scope} scope
 */
function textControl(spec, value, scope) {
  switch (spec.kind) {
    case "dataset":
    case "datasets":
      return picker("datasets", { value, required: !!spec.required });
    case "model":
      return picker("models", { value, required: !!spec.required, versions: true });
    case "pipeline":
      return picker("pipelines", { value, required: !!spec.required, versions: true });
    case "name":
      return nameInput(value);
    case "column":
    case "columns":
      return completeName(input({ value }), async () =>
        (await scope(spec)).map(({ name, type }) => ({ value: name, about: type })),
      );
    case "expression":
      return completeExpression(
        input({ value: value.replace(/\r?\n/g, " "), className: "expression" }),
        () => scope(spec),
        spec.calls,
      );
    default: {
      const known = spec.options?.map(([option, about]) => ({ value: String(option), about }));
      return known ? completeName(input({ value }), async () => known) : input({ value });
    }
  }
}

/**
 * The input or the list of options of a field that has one value.
 * @param {Side} spec
 * @param {Omit<Binding, "pointer">} binding
 * @returns {HTMLInputElement | HTMLSelectElement}
 */
export function single(spec, { value, set, scope }) {
  const required = !!spec.required;
  if (spec.kind === "choice") {
    const usual = spec.options ?? [];
    const options = usual.some(([option]) => option === value) ? usual : [...usual, [value, value ?? "Choose"]];
    const ids = options.map(([option], i) => (option === undefined ? "" : String(i)));
    const list = select(
      options.map(([, text], i) => [ids[i] ?? "", String(text)]),
      ids[options.findIndex(([option]) => option === value)],
    );
    ["input", "change"].forEach((type) => list.addEventListener(type, () => set(options[list.selectedIndex]?.[0])));
    return Object.assign(list, { required });
  }
  const syntax = spec.syntax ?? TEXT;
  const control = textControl(spec, value === undefined ? "" : (syntax.write(value) ?? String(value)), scope);
  ["input", "change"].forEach((type) =>
    control.addEventListener(type, () => {
      const read = syntax.read(control.value);
      set(read === "" ? undefined : read);
    }),
  );
  return Object.assign(control, { required }, spec.placeholder && { placeholder: spec.placeholder });
}

/**
 * A field with its label and its hint.
 * @param {FieldSpec} spec
 * @param {Binding} binding
 * @returns {HTMLElement}
 */
export function labelled(spec, binding) {
  switch (spec.kind) {
    case "flag": {
      const box = gives(input({ type: "checkbox", checked: binding.value === true }), binding.pointer);
      box.onchange = () => binding.set(box.checked || undefined);
      return div("field flag", choice(box, spec.label, spec.hint));
    }
    case "columns":
    case "datasets":
      return nameList(spec, binding, textControl(spec, "", binding.scope));
    case "pairs":
      return h(
        "fieldset",
        { className: "pairs wide" },
        h("legend", {}, spec.label),
        pairList(spec, binding, single),
        spec.hint && h("small", {}, spec.hint),
      );
    default: {
      const view = field(spec.label, gives(single(spec, binding), binding.pointer), spec.hint);
      view.classList.toggle("wide", spec.kind === "expression");
      return view;
    }
  }
}
