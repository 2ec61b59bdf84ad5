// Puts an error beside the field that caused it.

import { ApiError } from "../api/error.js";
import { h } from "./dom.js";
import { reworded } from "./wording.js";

/** A request for a tuning, a sweep or a schedule holds another, whose fields are the same on the page. */
const NESTING = /^(\/(train|job)(?=\/))+/;

let ids = 0;

/** What the page itself has found wrong with a field. */
export class FieldError extends Error {
  /**
   * @param {HTMLElement} control
   * @param {string} message
   */
  constructor(control, message) {
    super(message);
    this.control = control;
  }
}

/**
 * Says which parts of a request a control or a group gives, as JSON Pointers such as `/params/max_depth`.
 * An error with one of those, or with anything inside it, then stands there.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {string[]} pointers
 */
export function gives(element, ...pointers) {
  element.dataset.pointers = JSON.stringify(pointers);
  return element;
}

/**
 * @param {HTMLElement} root
 * @param {string} pointer
 */
const giverOf = (root, pointer) =>
  [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[data-pointers]"))].find(
    (element) => !element.closest("[hidden]") && JSON.parse(element.dataset.pointers ?? "[]").includes(pointer),
  );

/**
 * @param {HTMLElement} root
 * @param {string} pointer
 */
function elementAt(root, pointer) {
  for (let place = pointer; place; place = place.slice(0, place.lastIndexOf("/"))) {
    for (const name of [place, place.replace(NESTING, "")]) {
      const found = giverOf(root, name);
      if (found) {
        return found;
      }
    }
  }
  return undefined;
}

/**
 * An error's message, in which the fields within `root` go by their labels.
 * @param {HTMLElement} root
 * @param {unknown} error
 */
export function messageIn(root, error) {
  /**
   * @param {string} pointer
   * @returns {import("./wording.js").Field | undefined}
   */
  function fieldAt(pointer) {
    const control = /** @type {HTMLInputElement | undefined} */ (giverOf(root, pointer.replace(NESTING, "")));
    const view = control?.labels?.[0];
    const list = control?.closest(".pairs")?.querySelector("legend");
    const label = list
      ? `${list.textContent}: ${pointer.split("/").at(-1)}`
      : (view?.querySelector("span")?.firstChild ?? view)?.textContent;
    return view && label ? { label, kind: control.type === "checkbox" ? "flag" : "text" } : undefined;
  }
  return error instanceof Error
    ? reworded(error.message, fieldAt, error instanceof ApiError ? error.pointer : undefined)
    : String(error);
}

/**
 * @param {HTMLElement} element
 * @param {(ids: string[]) => string[]} change
 */
function describe(element, change) {
  const described = change(element.getAttribute("aria-describedby")?.split(" ") ?? []).join(" ");
  described ? element.setAttribute("aria-describedby", described) : element.removeAttribute("aria-describedby");
}

/**
 * The message takes the place of any other, and stays until the field is changed.
 * @param {HTMLElement} element a control, or a group of them
 * @param {string} message
 */
export function markInvalid(element, message) {
  for (const id of element.getAttribute("aria-describedby")?.split(" ") ?? []) {
    document.getElementById(id)?.dispatchEvent(new Event("clear"));
  }
  const isControl = element.matches("input, select, textarea");
  const note = h("p", { className: "field-error bad", id: `error-${++ids}`, role: "alert" }, message);
  const home = isControl ? element.closest(".field") : element;
  home ? home.append(note) : (element.closest("label") ?? element).after(note);
  element.ariaInvalid = isControl ? "true" : null;
  describe(element, (others) => [...others, note.id]);
  // A field that is folded away cannot be seen or take the focus.
  for (let fold = note.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
  function clear() {
    note.remove();
    element.ariaInvalid = null;
    describe(element, (others) => others.filter((id) => id !== note.id));
    element.removeEventListener("input", clear);
  }
  element.addEventListener("input", clear);
  note.addEventListener("clear", clear);
  return note;
}

/**
 * Those of a check that runs while the user types stay, since that check alone knows when they are fixed.
 * @param {HTMLElement} root
 */
export const clearErrors = (root) =>
  root.querySelectorAll(".field-error:not([data-live])").forEach((note) => note.dispatchEvent(new Event("clear")));

/**
 * @param {HTMLElement} root
 * @param {unknown} error
 * @param {{focus?: boolean}} how a check that runs while the user types should leave the focus alone
 * @returns {boolean} whether the error has a field within `root`
 */
export function showBesideField(root, error, { focus = true } = {}) {
  const pointed = error instanceof ApiError && error.pointer ? elementAt(root, error.pointer) : undefined;
  const element = error instanceof FieldError && root.contains(error.control) ? error.control : pointed;
  if (!element || !(error instanceof Error)) {
    return false;
  }
  const note = markInvalid(element, messageIn(root, error));
  if (focus) {
    /** @type {HTMLElement} */ (element.querySelector(":is(input, select, textarea):enabled") ?? element).focus();
    note.scrollIntoView({ block: "nearest" });
  }
  return true;
}

/**
 * Marks every field that breaks its own constraints, and goes to the first.
 * @param {HTMLElement} root
 * @returns {boolean} whether none does
 */
export function checkFields(root) {
  const wrong = /** @type {NodeListOf<HTMLInputElement>} */ (root.querySelectorAll(":invalid:not(fieldset, form)"));
  const shown = [...wrong].filter((control) => !control.closest("[hidden]"));
  for (const control of shown) {
    const { patternMismatch } = control.validity;
    markInvalid(control, patternMismatch && control.title ? `${control.title}.` : control.validationMessage);
  }
  shown[0]?.focus();
  return !shown.length;
}
