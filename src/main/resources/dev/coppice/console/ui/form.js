// Forms that do one thing at a time, and that keep their values and show the reason when it fails.

import { div, fill, h } from "./dom.js";
import { messageOf } from "./live.js";
import { button, notice } from "./parts.js";

/**
 * @param {Child} content
 * @param {string} verb
 * @param {() => unknown} submit
 * @param {Record<string, () => unknown>} others further buttons, by their text
 */
export function form(content, verb, submit, others = {}) {
  const failure = div("stack");

  /**
   * @param {HTMLButtonElement} pressed is not disabled meanwhile, which would take the focus from it
   * @param {() => unknown} action
   */
  async function run(pressed, action) {
    if (pressed.ariaDisabled) {
      return;
    }
    pressed.ariaDisabled = "true";
    fill(failure, null);
    try {
      await action();
    } catch (error) {
      fill(failure, notice("bad", messageOf(error)));
      [actions, failure].forEach((part) => part.scrollIntoView({ block: "nearest" }));
    } finally {
      pressed.ariaDisabled = null;
    }
  }

  const send = h("button", { className: "button primary" }, verb);
  const buttons = Object.entries(others).map(([text, action]) => {
    const other = button(text, () => run(other, action));
    return other;
  });
  const actions = div("actions", send, buttons);
  const element = h("form", { className: "stack" }, content, failure, actions);
  element.onsubmit = (event) => {
    event.preventDefault();
    run(send, submit);
  };
  // A browser cannot point at a wrong field that is folded away.
  element.addEventListener(
    "invalid",
    ({ target }) => /** @type {Element} */ (target).closest("details")?.setAttribute("open", ""),
    true,
  );
  return element;
}
