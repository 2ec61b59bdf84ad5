// Suggestions under a text field, as the ARIA pattern of that name has them.

import { div, fill, h } from "./dom.js";
import { messageOf } from "./live.js";

let ids = 0;

/**
 * The list opens on a click, on typing and on the down arrow. A choice fires `input` and `change`, as typing does.
 * @param {HTMLInputElement} control
 * @param {(text: string, signal: AbortSignal) => Promise<{options: Suggestion[], note?: string}>} suggest
 */
export function combobox(control, suggest) {
  const list = h("div", { id: `suggestions-${++ids}`, role: "listbox", ariaLabel: "Suggestions" });
  const note = h("small", { role: "status" });
  const popup = h("div", { className: "suggestions", popover: "manual" }, list, note);
  /** @type {Suggestion[]} */
  let options = [];
  let active = -1;
  let search = new AbortController();
  Object.assign(control, { role: "combobox", ariaExpanded: "false", ariaAutoComplete: "list" });

  function place() {
    const { left, top, bottom, width } = control.getBoundingClientRect();
    const above = innerHeight - bottom < popup.offsetHeight && top > popup.offsetHeight;
    popup.style.minWidth = `${width}px`;
    popup.style.left = `${Math.max(0, Math.min(left, innerWidth - popup.offsetWidth - 16))}px`;
    popup.style.top = `${above ? top - popup.offsetHeight - 4 : bottom + 4}px`;
  }

  /** @param {number} index */
  function highlight(index) {
    active = index;
    [...list.children].forEach((option, i) => (option.ariaSelected = String(i === index)));
    control.ariaActiveDescendantElement = list.children[index] ?? null;
    list.children[index]?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    search.abort();
    highlight(-1);
    popup.remove();
    control.ariaExpanded = "false";
    control.removeAttribute("aria-controls");
    removeEventListener("scroll", place, true);
    removeEventListener("resize", place);
  }

  /** @param {Suggestion} option */
  function choose({ value }) {
    control.value = value;
    ["input", "change"].forEach((type) => control.dispatchEvent(new Event(type, { bubbles: true })));
    close();
  }

  /** @param {string} text */
  async function open(text) {
    search.abort();
    const { signal } = (search = new AbortController());
    const found = await suggest(text, signal).catch((error) => ({ options: [], note: messageOf(error) }));
    if (signal.aborted || document.activeElement !== control) {
      return;
    }
    options = found.options;
    if (text && options.length === 1 && options[0]?.value === text) {
      return close();
    }
    const rows = options.map((option) =>
      Object.assign(div("", h("bdi", {}, option.value), h("small", {}, option.about)), {
        role: "option",
        onclick: () => choose(option),
      }),
    );
    fill(list, rows);
    fill(note, found.note);
    list.hidden = !rows.length;
    control.after(popup);
    popup.showPopover();
    control.ariaExpanded = "true";
    control.setAttribute("aria-controls", list.id);
    addEventListener("scroll", place, true);
    addEventListener("resize", place);
    highlight(-1);
    place();
  }

  // A click in the list must leave the focus in the field.
  popup.onmousedown = (event) => event.preventDefault();
  list.tabIndex = -1;
  control.addEventListener("blur", close);
  control.addEventListener("click", () => (popup.isConnected ? close() : open("")));
  control.addEventListener("input", ({ isTrusted }) => isTrusted && open(control.value));
  control.addEventListener("keydown", (event) => {
    const chosen = options[active];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !popup.isConnected) {
      open("");
    } else if (step) {
      highlight(active < 0 && step < 0 ? options.length - 1 : (active + step + options.length) % options.length);
    } else if (event.key === "Enter" && chosen) {
      choose(chosen);
    } else if (event.key === "Escape" && popup.isConnected) {
      close();
    } else {
      return;
    }
    event.preventDefault();
  });
  return control;
}
