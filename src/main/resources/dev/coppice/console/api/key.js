// The API key or token. It lasts as long as the browser's tab.

import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { field, input } from "../ui/fields.js";
import { notice } from "../ui/parts.js";

const ITEM = "coppice.key";

/** @type {Promise<boolean> | undefined} */
let asking;

export const hasKey = () => sessionStorage.getItem(ITEM) !== null;

/** @returns {Record<string, string>} */
export const authorization = () => (hasKey() ? { Authorization: `Bearer ${sessionStorage.getItem(ITEM)}` } : {});

export function forgetKey() {
  sessionStorage.removeItem(ITEM);
}

/**
 * Asks over the page, so that a token's expiry loses no form. Requests that fail together share one question.
 * @param {string} refusal what the service said of the present key
 * @returns {Promise<boolean>} whether a key was given
 */
export function askForKey(refusal) {
  asking ??= ask(refusal).finally(() => (asking = undefined));
  return asking;
}

/** @param {string} refusal */
function ask(refusal) {
  const key = input({ type: "password", required: true, pattern: String.raw`\s*[!-~]+\s*` });
  const intro = hasKey() ? notice("bad", refusal) : h("p", {}, "This service needs an API key or a token.");
  forgetKey();
  return openDialog(
    "Sign in",
    [intro, field("API key", key, "It is kept until you close this tab.")],
    "Sign in",
    () => {
      sessionStorage.setItem(ITEM, key.value.trim());
    },
    { draft: false },
  );
}
