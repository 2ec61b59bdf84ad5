// Asking the service about a form while it is being filled in.

import { div, fill, h } from "../ui/dom.js";
import { messageIn, showBesideField } from "../ui/errors.js";

const TYPING_MS = 250;

/**
 * Gives a function that runs `work` after a pause in its calls. Each call aborts the signal of the run before,
 * and with an infinite delay it does only that.
 * @param {AbortSignal} page
 * @param {(signal: AbortSignal) => Promise<void>} work
 */
export function afterTyping(page, work) {
  let last = new AbortController();
  return (delay = TYPING_MS) => {
    last.abort();
    last = new AbortController();
    const signal = AbortSignal.any([page, last.signal]);
    if (delay < Infinity) {
      setTimeout(() => signal.aborted || work(signal), delay);
    }
  };
}

/**
 * The same error, with its step numbered as the page does: from 1, where the API counts from 0.
 * @param {unknown} error
 */
export function withStepNumbers(error) {
  if (error instanceof Error) {
    const message = error.message.replace(
      /steps\[(\d+)](?:\.\w+(\.(?=\S))?)?/g,
      (_, index, field) => `step ${Number(index) + 1}${field ? ", " : ""}`,
    );
    message === error.message || (error.message = message);
  }
  return error;
}

/**
 * Shows one error at a time: beside its field if that is within `root`, and else in its own `view`.
 * @param {() => HTMLElement} root
 */
export function liveError(root) {
  const view = div("stack");
  /** @type {Element | undefined} */
  let note;
  const notes = () => [...root().querySelectorAll(".field-error")];

  function clear() {
    note?.dispatchEvent(new Event("clear"));
    fill(view, null);
  }

  /**
   * @param {unknown} error
   * @returns {boolean} whether it stands beside a field
   */
  function show(error) {
    clear();
    withStepNumbers(error);
    const message = messageIn(root(), error);
    const before = notes();
    if (before.some(({ textContent }) => textContent === message)) {
      return true;
    }
    if (showBesideField(root(), error, { focus: false })) {
      note = notes().find((other) => !before.includes(other));
      note?.setAttribute("data-live", "");
      return true;
    }
    fill(view, h("div", { className: "notice bad", role: "alert" }, message));
    return false;
  }
  return { view, show, clear };
}
