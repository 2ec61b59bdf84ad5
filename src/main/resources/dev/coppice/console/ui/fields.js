// Labelled controls, and how to read them.

import { parseJson } from "../api/json.js";
import { div, fill, h, span } from "./dom.js";
import { FieldError } from "./errors.js";
import { messageOf } from "./live.js";

let ids = 0;

/** @param {Partial<HTMLInputElement>} properties */
export const input = (properties = {}) => h("input", { autocomplete: "off", spellcheck: false, ...properties });

/**
 * A number that may be left to its default, which shows in its place.
 * @param {string | number} byDefault
 */
export const numberInput = (byDefault, { min = "0", max = "", step = "any" } = {}) =>
  input({ type: "number", placeholder: String(byDefault), min, max, step });

/** @param {string | number} byDefault */
export const countInput = (byDefault) => numberInput(byDefault, { min: "1", step: "1" });

/** The name of a dataset, a model or an alias. */
export const nameInput = (value = "") =>
  input({
    value,
    required: true,
    pattern: String.raw`[A-Za-z0-9][A-Za-z0-9_.\-]{0,127}`,
    title: "Letters, digits, '_', '.' and '-', starting with a letter or a digit",
  });

/** @param {Partial<HTMLTextAreaElement>} properties */
export const textArea = (properties) => h("textarea", { rows: 3, spellcheck: false, ...properties });

/** @typedef {(string | [value: string, text: string])[]} Options */

/**
 * Gives a list other options. What was chosen stays so, if it is among them.
 * @param {HTMLSelectElement} list
 * @param {Options} options
 */
export function offer(list, options, chosen = list.value) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  fill(
    list,
    pairs.map(([value = "", text]) => h("option", { value, selected: value === chosen }, text)),
  );
  return list;
}

/**
 * @param {Options} options
 * @param {string} [chosen]
 */
export const select = (options, chosen) => offer(h("select"), options, chosen);

/**
 * @param {Child} label
 * @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  control.id = `field-${++ids}`;
  if (hint) {
    control.setAttribute("aria-describedby", `${control.id}-hint`);
  }
  return div(
    "field",
    h("label", { htmlFor: control.id }, label),
    control,
    hint && h("small", { id: `${control.id}-hint` }, hint),
  );
}

/**
 * A check box or a radio button, with its text.
 * @param {HTMLInputElement} control
 * @param {Child} text
 * @param {Child} [hint]
 */
export const choice = (control, text, hint) =>
  h("label", { className: "choice" }, control, span("", text, hint && h("small", {}, hint)));

/**
 * @param {string} title
 * @param {{value: string, text: string, hint: string}[]} options
 */
export function radios(title, options, chosen = options[0]?.value) {
  const name = `radios-${++ids}`;
  const buttons = options.map(({ value, text, hint }) =>
    choice(input({ type: "radio", name, value, checked: value === chosen }), text, hint),
  );
  const view = h("fieldset", {}, h("legend", {}, title), div("radios", buttons));
  const controls = [...view.querySelectorAll("input")];
  return {
    view,
    value: () => controls.find(({ checked }) => checked)?.value ?? "",

    /**
     * If the chosen option is ruled out, the first takes its place.
     * @param {string} option
     * @param {boolean} allowed
     */
    allow(option, allowed) {
      controls.filter(({ value }) => value === option).forEach((control) => (control.disabled = !allowed));
      if (controls[0] && view.querySelector(":checked:disabled")) {
        controls[0].checked = true;
      }
    },
  };
}

/**
 * What was typed, or undefined, which leaves the field out of a request.
 * @param {{value: string}} control
 */
export const textOf = (control) => control.value.trim() || undefined;

/** @param {HTMLInputElement} control */
export const numberOf = (control) => (control.value ? control.valueAsNumber : undefined);

/** @param {HTMLTextAreaElement} control */
export function jsonOf(control) {
  try {
    return control.value.trim() ? parseJson(control.value) : undefined;
  } catch (error) {
    throw new FieldError(control, `“${control.labels[0]?.textContent}” is not JSON: ${messageOf(error)}`);
  }
}
