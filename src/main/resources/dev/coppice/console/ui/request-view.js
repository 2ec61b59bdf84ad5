// Shows what a form would send, for those who go on to a script.

import { div, fill, h, refill } from "./dom.js";
import { messageOf } from "./live.js";
import { code, fold, rowButton } from "./parts.js";
import { asCurl, asPython } from "./request-text.js";

/**
 * @param {string} title
 * @param {string} text
 */
function snippet(title, text) {
  const block = code(text);
  const outcome = h("small", { role: "status" });
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      fill(outcome, "Copied.");
    } catch {
      // The clipboard is closed to a page in plain HTTP.
      getSelection()?.selectAllChildren(block);
      fill(outcome, "Selected. Copy it with the keyboard.");
    }
  }
  return div(
    "stack snippet",
    div("actions", h("strong", {}, title), rowButton("Copy", `as ${title}`, copy), outcome),
    block,
  );
}

/**
 * A fold with the request as curl and as Python. Neither holds the key.
 * @param {() => ShownRequest} read may throw while the form is incomplete
 * @param {HTMLElement} [form] whose changes it follows
 */
export function requestView(read, form) {
  const content = div("columns top");
  const view = fold("As curl or Python", content);
  let shown = "";
  function show() {
    if (!view.open) {
      return;
    }
    try {
      const request = read();
      if (asCurl(request) !== shown) {
        shown = asCurl(request);
        refill(content, [snippet("curl", shown), snippet("Python", asPython(request))]);
      }
    } catch (error) {
      shown = "";
      fill(content, h("p", { className: "about" }, `The request is not complete. ${messageOf(error)}`));
    }
  }
  view.ontoggle = show;
  ["input", "change", "click", "draft"].forEach((type) => form?.addEventListener(type, () => setTimeout(show)));
  return view;
}
