// Saves a form's controls as they change, and puts them back when the form is built again.

import { writeJson } from "../api/json.js";
import { draft } from "./drafts.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */
/** @typedef {{values: [key: string, value: string | boolean][], state?: unknown}} Saved */

/**
 * Keeps a control, or all within an element, out of the draft: a secret, or what the form's own `state` holds.
 * @template {HTMLElement} T
 * @param {T} element
 */
export function unsaved(element) {
  element.dataset.unsaved = "";
  return element;
}

/**
 * A control's own `labels` are empty until its form is on the page, which is after the draft is restored.
 * @param {HTMLElement} form
 * @param {Control} control
 */
const labelOf = (form, control) =>
  control.closest("label") ?? (control.id ? form.querySelector(`label[for="${control.id}"]`) : null);

/**
 * A form's controls, each under its group's and its own label, and its place among those that share them.
 * @param {HTMLElement} form
 */
function controlsOf(form) {
  /** @type {Map<string, Control>} */
  const controls = new Map();
  for (const control of /** @type {NodeListOf<Control>} */ (form.querySelectorAll("input, select, textarea"))) {
    if (!control.closest("[data-unsaved]") && !["password", "file"].includes(control.type)) {
      const group = control.closest("fieldset")?.querySelector("legend")?.textContent;
      const name = [group, control.ariaLabel ?? labelOf(form, control)?.textContent].join("/");
      let twin = 0;
      while (controls.has(`${name}/${twin}`)) {
        twin++;
      }
      controls.set(`${name}/${twin}`, control);
    }
  }
  return controls;
}

/** @param {Control} control */
const isTicked = (control) => control.type === "checkbox" || control.type === "radio";

/** @param {Control} control */
const valueOf = (control) => ("checked" in control && isTicked(control) ? control.checked : control.value);

/**
 * @param {Control} control
 * @param {string | boolean} value
 * @returns {boolean} false if the control cannot take it yet
 */
function put(control, value) {
  if (valueOf(control) === value || (control.type === "radio" && !value)) {
    return true;
  }
  if (control.disabled || ("options" in control && ![...control.options].some((option) => option.value === value))) {
    return false;
  }
  Object.assign(control, isTicked(control) ? { checked: value } : { value });
  ["input", "change"].forEach((type) => control.dispatchEvent(new Event(type, { bubbles: true })));
  return true;
}

/**
 * Controls and options that appear later, such as a dataset's columns, get their values when they do.
 * @param {HTMLFormElement} form
 * @param {string} name
 * @param {DraftState | undefined} state
 * @param {(exists: boolean) => void} onDraft
 */
export function keepDraft(form, name, state, onDraft) {
  /** @type {ReturnType<typeof draft<Saved>>} */
  const store = draft(name);
  /** @type {Map<string, string | boolean>} */
  let waiting = new Map();
  let restoring = false;
  let changed = false;

  /** @returns {Saved} */
  function read() {
    const present = [...controlsOf(form)].map(([key, control]) => /** @type {const} */ ([key, valueOf(control)]));
    return { values: [...new Map([...present, ...waiting])], state: state?.read() };
  }

  function putWaiting() {
    restoring = true;
    let controls = controlsOf(form);
    for (let before = Infinity; waiting.size && waiting.size < before; controls = controlsOf(form)) {
      before = waiting.size;
      for (const [key, value] of waiting) {
        const control = controls.get(key);
        if (control && form.contains(control) && put(control, value)) {
          waiting.delete(key);
        }
      }
    }
    restoring = false;
  }

  /** @param {Saved} saved */
  function restore(saved) {
    restoring = true;
    if (saved.state !== undefined) {
      state?.restore(saved.state);
    }
    waiting = new Map(saved.values);
    putWaiting();
  }

  function save() {
    if (changed) {
      store.write(read());
      onDraft(true);
    }
  }

  /** @param {Event} event */
  function edited({ target, isTrusted, type }) {
    if (!restoring && (isTrusted || type === "draft" || changed || form.contains(document.activeElement))) {
      controlsOf(form).forEach((control, key) => control === target && waiting.delete(key));
      changed = true;
      save();
    }
  }

  /** A button may set fields or the state without any event. */
  function watchButton() {
    const before = writeJson(read());
    setTimeout(() => {
      if (form.isConnected && !restoring && writeJson(read()) !== before) {
        changed = true;
        save();
      }
    });
  }

  const blank = /** @type {Saved} */ (structuredClone(read()));
  const saved = store.read();
  if (saved) {
    restore(saved);
    changed = true;
    onDraft(true);
  }
  ["input", "change", "draft"].forEach((type) => form.addEventListener(type, edited));
  form.addEventListener(
    "click",
    ({ target }) => /** @type {Element} */ (target).closest("[type=button]:not(.discard)") && watchButton(),
    true,
  );
  new MutationObserver(() => waiting.size && putWaiting()).observe(form, {
    subtree: true,
    childList: true,
    attributeFilter: ["disabled"],
  });

  function clear() {
    changed = false;
    waiting.clear();
    store.clear();
    onDraft(false);
  }

  return {
    save,
    clear,
    reset() {
      restore(structuredClone(blank));
      clear();
    },
  };
}

/**
 * Tells the form around an element that code has changed its fields or its state, some time after any click.
 * @param {Element} element
 */
export const draftChanged = (element) => element.dispatchEvent(new Event("draft", { bubbles: true }));
