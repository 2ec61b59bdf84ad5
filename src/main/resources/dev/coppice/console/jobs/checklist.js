// Check boxes for names that change as other fields do. What the user has ticked or cleared outlasts those changes.

import { div, fill, h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { choice, input } from "../ui/fields.js";
import { unsaved } from "../ui/form-draft.js";
import { rowButton } from "../ui/parts.js";
import { datum } from "../ui/table.js";

/** @typedef {{name: string, hint?: string, checked?: boolean}} Item `checked` is its default */

/**
 * @param {string} title
 * @param {object} list
 * @param {string} list.pointer to its part of the request
 * @param {string} list.hint
 * @param {string} list.none shown while it has no item
 * @param {string[]} [list.chosen] in place of the defaults. These are offered even if they are not among the items
 */
export function checklist(title, { pointer, hint, none, chosen }) {
  const boxes = div("fields checklist scroller");
  /** @type {Item[]} */
  let items = [];
  let choices = new Map(chosen?.map((name) => [name, true]));
  /** @type {boolean | undefined} */
  let others = chosen && false;

  /** @param {Item} item */
  const isChecked = ({ name, checked = false }) => choices.get(name) ?? others ?? checked;

  function show() {
    const controls = items.map((item) => {
      const box = input({ type: "checkbox", checked: isChecked(item) });
      box.oninput = () => choices.set(item.name, box.checked);
      return choice(box, datum(item.name), item.hint);
    });
    fill(boxes, controls.length ? controls : h("small", {}, none));
    bulk.hidden = items.length < 3;
  }

  /** @param {Item[]} offered */
  function offer(offered) {
    const extra = (chosen ?? []).filter((name) => !offered.some((item) => item.name === name));
    items = [...offered, ...extra.map((name) => ({ name }))];
    show();
  }

  /** @param {boolean} checked */
  function setAll(checked) {
    [choices, others] = [new Map(), checked];
    show();
  }

  const bulk = div(
    "actions",
    rowButton("All", `of ${title}`, () => setAll(true)),
    rowButton("None", `of ${title}`, () => setAll(false)),
  );
  const view = h("fieldset", {}, h("legend", {}, title), div("checklist-head", h("small", {}, hint), bulk), boxes);
  offer([]);
  return {
    view: unsaved(gives(view, pointer)),
    offer,

    /** Undefined if none is ticked, which leaves the field out of a request. */
    value() {
      const names = items.filter(isChecked).map(({ name }) => name);
      return names.length ? names : undefined;
    },

    /** @type {DraftState} */
    state: {
      read: () => ({ choices: [...choices], others }),
      restore(saved) {
        [choices, others] = [new Map(saved.choices), saved.others];
        show();
      },
    },
  };
}

/**
 * The draft of a form with several lists.
 * @param {{state: DraftState}[]} lists
 * @returns {DraftState}
 */
export const stateOf = (lists) => ({
  read: () => lists.map(({ state }) => state.read()),
  restore: (saved) => lists.forEach(({ state }, i) => state.restore(saved[i])),
});
