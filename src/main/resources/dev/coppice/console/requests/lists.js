// Fields with many values: a list of names, and pairs of a name and a value.

import { div, fill, h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { field } from "../ui/fields.js";
import { rowButton } from "../ui/parts.js";
import { datum } from "../ui/table.js";
import { isObject } from "./syntax.js";

const CLICK_MS = 300;

/** @typedef {import("./controls.js").Binding} Binding */

/**
 * A name is added when it is chosen, on Enter, and when the field is left.
 * @param {FieldSpec} spec
 * @param {Binding} binding
 * @param {HTMLInputElement} entry
 */
export function nameList(spec, { value, set, pointer }, entry) {
  /** @type {string[]} */
  let names = [value ?? []].flat();
  const chips = h("ul", { className: "chips" });
  let drawing = 0;

  function show() {
    const items = names.map((name) => {
      const remove = h("button", { type: "button", ariaLabel: `Remove ${name} from ${spec.label}` }, "×");
      remove.onclick = () => {
        change(names.filter((other) => other !== name));
        entry.focus();
      };
      return h("li", {}, datum(name), remove);
    });
    // A name that is added by a click elsewhere must not move what is being clicked.
    const isLeaving = entry.isConnected && !chips.parentElement?.contains(document.activeElement);
    clearTimeout(drawing);
    isLeaving ? (drawing = setTimeout(() => fill(chips, items), CLICK_MS)) : fill(chips, items);
    entry.required = !!spec.required && !names.length;
    entry.placeholder = names.length ? "Add another" : (spec.placeholder ?? "");
  }

  /** @param {string[]} to */
  function change(to) {
    names = to;
    show();
    set(names.length ? names : undefined);
    entry.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function add() {
    const name = entry.value.trim();
    if (name) {
      entry.value = "";
      change([...new Set([...names, name])]);
    }
  }

  entry.addEventListener("change", add);
  entry.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.defaultPrevented) {
      event.preventDefault();
      add();
    }
  });
  show();
  const view = field(spec.label, gives(entry, pointer), spec.hint);
  entry.after(chips);
  return view;
}

/**
 * The entries of an object or of a list of them. A name or a list of names stands for those that map to themselves.
 * @param {unknown} value
 * @returns {[string, unknown][]}
 */
export const entriesOf = (value) =>
  isObject(value)
    ? Object.entries(Object(value))
    : [value ?? []].flat().map((one) => (Array.isArray(one) ? [one[0], one[1]] : [String(one), one]));

/**
 * @param {FieldSpec} spec
 * @param {Binding} binding
 * @param {typeof import("./controls.js").single} single
 */
export function pairList({ label, required, names, values }, { value, set, pointer, scope }, single) {
  if (!names || !values) {
    throw new Error(`${label} does not describe its pairs.`);
  }
  const sides = { names, values };
  /** @typedef {{name: string, item: unknown, left: Control, right: Control}} Row */
  /** @typedef {HTMLInputElement | HTMLSelectElement} Control */
  /** @type {Row[]} */
  let rows = [];
  const list = gives(div("rows"), pointer);
  /** @param {Row} row */
  const isUsed = ({ name, item }) => name !== "" || item !== undefined;

  function mark() {
    rows.forEach((row, i) => {
      row.left.required = isUsed(row) || (!!required && i === 0 && !rows.some(isUsed));
      row.right.required = row.left.required && !!sides.values.required;
      const taken = row.name && rows.slice(0, i).some(({ name }) => name === row.name);
      row.left.setCustomValidity(taken ? `${row.name} is here twice.` : "");
      const own = `${pointer}/${row.name.replaceAll("~", "~0").replaceAll("/", "~1")}`;
      gives(sides.names.kind === "column" ? row.left : row.right, own);
    });
  }

  function changed() {
    mark();
    const used = rows.filter(isUsed).map(({ name, item }) => [name, item ?? (sides.values.required ? "" : name)]);
    // An object would lose one of two rows with the same name. The form cannot be sent until they differ.
    const hasTwins = new Set(used.map(([name]) => name)).size < used.length;
    set(hasTwins ? used : used.length ? Object.fromEntries(used) : undefined);
  }

  /** @param {[string, unknown]} entry */
  function add([name, given]) {
    const item = given === "" || (given === name && !sides.values.required) ? undefined : given;
    /** @type {Row} */
    const row = {
      name,
      item,
      left: single(sides.names, { value: name, set: (to) => ((row.name = String(to ?? "")), changed()), scope }),
      right: single(sides.values, { value: item, set: (to) => ((row.item = to), changed()), scope }),
    };
    const remove = h("button", { type: "button", className: "remove", ariaLabel: `Remove this from ${label}` }, "×");
    const view = div("pair", field(sides.names.label, row.left), field(sides.values.label, row.right), remove);
    remove.onclick = () => {
      rows = rows.filter((other) => other !== row);
      view.remove();
      (rows.at(-1) ?? add(["", undefined])).left.focus();
      changed();
    };
    rows.push(row);
    list.append(view);
    return row;
  }

  entriesOf(value).forEach(add);
  rows.length || add(["", undefined]);
  mark();
  function addAnother() {
    add(["", undefined]).left.focus();
    mark();
  }
  return [list, div("actions", rowButton("Add another", `to ${label}`, addAnother))];
}
