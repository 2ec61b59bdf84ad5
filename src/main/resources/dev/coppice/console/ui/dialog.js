// Modal forms. The browser keeps the keyboard inside one, closes it on Escape, and gives the focus back.

import { h } from "./dom.js";
import { form } from "./form.js";
import { pageAddress } from "./navigation.js";

/**
 * @param {string} title
 * @param {Child} content
 * @param {string} verb
 * @param {(closed: AbortSignal) => unknown} submit if it throws, the dialog stays open and says why
 * @param {FormOptions} options
 * @returns {Promise<boolean>} whether it was submitted
 */
export function openDialog(title, content, verb, submit, options = {}) {
  const closed = new AbortController();
  const dialog = h("dialog", { ariaLabel: title });
  async function send() {
    await submit(closed.signal);
    dialog.close("submitted");
  }
  const settings = { draft: `${pageAddress()} ${title}`, ...options };
  dialog.append(h("h2", {}, title), form(content, verb, send, { Close: () => dialog.close() }, settings));
  document.body.append(dialog);
  dialog.showModal();
  if (!dialog.querySelector("input, select, textarea")) {
    // A second Enter must not confirm by accident.
    [...dialog.querySelectorAll("button")].findLast(({ textContent }) => textContent === "Close")?.focus();
  }
  return new Promise((resolve) => {
    dialog.onclose = () => {
      closed.abort();
      dialog.remove();
      resolve(dialog.returnValue === "submitted");
    };
  });
}

/**
 * Asks before something that cannot be undone.
 * @param {string} question
 * @param {string} consequence
 * @param {string} verb
 * @param {() => unknown} action
 */
export const confirmThen = (question, consequence, verb, action) =>
  openDialog(question, h("p", {}, consequence), verb, action);
