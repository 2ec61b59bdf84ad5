// The fields of a form, bound to its state.

import { writeJson } from "../api/json.js";
import { div, fill, h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { unsaved } from "../ui/form-draft.js";
import { card, rowButton } from "../ui/parts.js";
import { datum, table, unseen } from "../ui/table.js";
import { labelled } from "./controls.js";
import { applies } from "./state.js";

/** @param {string[]} path */
const inRequest = (path) => path.filter((part) => !part.startsWith("$"));

/**
 * @param {FormState} state is changed in place
 * @param {Scope} scope
 * @param {(key: string) => void} onChange
 */
export function boundFields(state, scope, onChange) {
  /** @type {{spec: FieldSpec, holder: HTMLElement}[]} */
  const shown = [];
  /** @type {[HTMLElement, FieldSpec[]][]} */
  const groups = [];

  /**
   * For a control that shows the value already.
   * @param {string} key
   * @param {unknown} value
   */
  function store(key, value) {
    if (writeJson(state.values[key] ?? null) !== writeJson(value ?? null)) {
      state.values[key] = value;
      shown.forEach(({ spec, holder }) => (holder.hidden = !applies(spec, state.values)));
      groups.forEach(([view, specs]) => (view.hidden = !specs.some((spec) => applies(spec, state.values))));
      onChange(key);
    }
  }

  /** @param {(typeof shown)[number]} place */
  function draw({ spec, holder }) {
    const pointer = `/${inRequest(spec.key.split("/")).join("/")}`;
    fill(holder, labelled(spec, { value: state.values[spec.key], set: (to) => store(spec.key, to), pointer, scope }));
  }

  /** @param {FieldSpec} spec */
  function one(spec) {
    const place = { spec, holder: unsaved(h("div", { className: "contents", hidden: !applies(spec, state.values) })) };
    shown.push(place);
    draw(place);
    return place.holder;
  }

  return {
    one,
    store,

    /**
     * @param {string} key
     * @param {unknown} value
     */
    set(key, value) {
      store(key, value);
      shown.filter(({ spec }) => spec.key === key).forEach(draw);
    },

    /**
     * Shows what a field is while it is empty.
     * @param {string} key
     * @param {string} placeholder
     */
    suggest(key, placeholder) {
      const { holder } = shown.find(({ spec }) => spec.key === key) ?? {};
      holder?.querySelector("input")?.setAttribute("placeholder", placeholder);
    },

    /** @param {FieldSpec[]} specs */
    grid: (specs) => div("fields", specs.map(one)),

    /**
     * It is hidden while all of its fields are.
     * @param {string} title
     * @param {FieldSpec[]} specs
     * @param {string[]} pointers of what it gives as a whole
     */
    group(title, specs, ...pointers) {
      const hidden = !specs.some((spec) => applies(spec, state.values));
      const view = h("fieldset", { className: "group", hidden }, h("legend", {}, title), div("fields", specs.map(one)));
      groups.push([view, specs]);
      return gives(view, ...pointers);
    },

    /** @param {FieldSpec[]} specs */
    anyGiven: (specs) => specs.some(({ key }) => state.values[key] !== undefined),

    /** What is sent though no field shows it. */
    kept() {
      const view = h("div", { className: "stack", tabIndex: -1 });
      /** @param {FormState["kept"][number]} entry */
      const nameOf = ([path]) => inRequest(path).join(".");
      /** @param {FormState["kept"][number]} entry */
      function remove(entry) {
        state.kept = state.kept.filter((other) => other !== entry);
        show();
        view.focus();
        onChange("");
      }
      function show() {
        const rows = table("Other fields", state.kept, [
          ["Field", (entry) => datum(nameOf(entry))],
          ["Value", ([, value]) => datum(typeof value === "object" ? writeJson(value) : String(value))],
          [
            unseen("Actions"),
            (entry) =>
              div(
                "actions",
                rowButton("Leave out", nameOf(entry), () => remove(entry)),
              ),
          ],
        ]);
        const about = "This form has no field for these, so they are sent as they were.";
        fill(view, state.kept.length > 0 && card("Also in the request", rows, { about }));
        gives(view, ...state.kept.map(([path]) => `/${inRequest(path).join("/")}`));
      }
      show();
      return view;
    },
  };
}
