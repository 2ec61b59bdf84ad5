// Forms that do one thing at a time, keep what was typed, and show an error beside its field.

import { can } from "../api/caller.js";
import { div, fill, h } from "./dom.js";
import { checkFields, clearErrors, messageIn, showBesideField } from "./errors.js";
import { keepDraft } from "./form-draft.js";
import { go, pageAddress } from "./navigation.js";
import { button, notice } from "./parts.js";
import { requestView } from "./request-view.js";
import { needs, roleNote } from "./roles.js";

/**
 * @param {Child} content
 * @param {string} verb
 * @param {() => unknown} submit
 * @param {Record<string, () => unknown>} others further buttons, by their text
 * @param {FormOptions} options
 */
export function form(content, verb, submit, others = {}, options = {}) {
  const { ownDraft, draft = !ownDraft && `${pageAddress()} ${verb}`, state, keep, role, request } = options;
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
      const declined = error instanceof DOMException && error.name === "AbortError";
      clearErrors(element);
      if (!declined && !showBesideField(element, error)) {
        fill(failure, notice("bad", messageIn(element, error)));
        [actions, failure].forEach((part) => part.scrollIntoView({ block: "nearest" }));
      }
    } finally {
      pressed.ariaDisabled = null;
    }
  }

  async function checkAndSubmit() {
    clearErrors(element);
    if (checkFields(element)) {
      kept?.save();
      await submit();
      if (!keep) {
        kept?.clear();
      }
    }
  }

  function discard() {
    if (ownDraft) {
      run(reset, ownDraft.discard);
    } else if (element.closest("dialog")) {
      kept?.reset();
      clearErrors(element);
      send.focus();
    } else {
      kept?.clear();
      go(location.hash);
    }
  }

  const send = h("button", { className: "button primary" }, verb);
  const buttons = Object.entries(others).map(([text, action]) => {
    const other = button(text, () => run(other, action));
    return other;
  });
  const reset = Object.assign(button("Discard what I typed", discard, "discard"), { hidden: true });
  const actions = div("actions", role ? needs(role, send) : send, buttons, role && !can(role) && roleNote(role), reset);
  const element = h("form", { className: "stack", noValidate: true }, content, failure, actions);
  if (request) {
    element.append(requestView(request, element));
  }
  element.onsubmit = (event) => {
    event.preventDefault();
    run(send, checkAndSubmit);
  };
  if (ownDraft) {
    const offerDiscard = () => void (reset.hidden = !ownDraft.exists());
    ["input", "change", "click"].forEach((type) => element.addEventListener(type, offerDiscard));
    offerDiscard();
  }
  /** @type {ReturnType<typeof keepDraft> | undefined} */
  let kept;
  if (draft) {
    // After the caller has finished building, since a restored field's listeners may use any of that.
    queueMicrotask(() => (kept = keepDraft(element, draft, state, (exists) => (reset.hidden = !exists))));
  }
  return element;
}
