// One step of the editor.

import { entryNamed } from "../api/lists.js";
import { labelled } from "../requests/controls.js";
import { div, h, span } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { fold } from "../ui/parts.js";
import { bodyOf, isGiven, specOf } from "./steps.js";

/**
 * @param {Doc} step is changed in place
 * @param {number} index
 * @param {object} editor
 * @param {() => Promise<Api.Column[]>} editor.columns those that reach it
 * @param {() => void} editor.onChange
 * @param {Child} editor.buttons
 */
export function stepCard(step, index, { columns, onChange, buttons }) {
  const spec = specOf(step);
  const { type } = spec;
  const body = bodyOf(step);

  /** @type {Scope} */
  const scope = async ({ other }) =>
    other ? ((await entryNamed("datasets", step[type].dataset ?? ""))?.columns ?? []) : columns();

  /** @param {FieldSpec} field */
  function control(field) {
    const { key } = field;
    /** @param {unknown} value */
    function set(value) {
      step[type] = key ? Object.assign(body, { [key]: value }) : (value ?? null);
      onChange();
    }
    const value = key ? (field.required || isGiven(body, key) ? body[key] : undefined) : (body ?? undefined);
    return labelled(field, { value, set, scope, pointer: `/steps/${index}/${type}${key && `/${key}`}` });
  }

  const usual = spec.fields.filter(({ more }) => !more);
  const others = spec.fields.filter(({ more }) => more);
  const options = others.length > 0 && fold("Options", div("fields", others.map(control)));
  if (options) {
    options.open = others.some(({ key }) => isGiven(body, key));
  }
  const outcome = div("outcome");
  const view = h(
    "li",
    { className: "step", tabIndex: -1, ariaLabel: `Step ${index + 1}: ${spec.title}` },
    div("step-header", h("h3", {}, span("position", String(index + 1)), spec.title), div("actions", buttons)),
    h("small", {}, spec.about),
    div("fields", usual.map(control)),
    options,
    outcome,
  );
  return {
    view: gives(view, `/steps/${index}`),
    outcome,

    /** The first of its fields that is empty though it is needed, or that names something twice. */
    unfinished: () => /** @type {HTMLInputElement | null} */ (view.querySelector(":is(input, select):invalid")),
  };
}
