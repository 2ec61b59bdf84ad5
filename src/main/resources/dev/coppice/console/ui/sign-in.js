// Asks who the user is. It does so over the page, so that a token's expiry loses no form.

import { askOnce } from "../api/http.js";
import { authorization, forgetKey, hasKey, keepKey } from "../api/key.js";
import { findProvider, finishSignIn, forgetProvider, startSignIn, usedProvider } from "../api/provider.js";
import { welcome } from "./account.js";
import { openDialog } from "./dialog.js";
import { div, fill, h } from "./dom.js";
import { FieldError } from "./errors.js";
import { field, input } from "./fields.js";
import { messageOf } from "./live.js";
import { button, notice } from "./parts.js";

/** @type {Promise<boolean> | undefined} */
let asking;

/** Why the return from the provider failed, until that has been shown. */
let failure = "";

/** Call it before anything reads the address. */
export async function returnFromProvider() {
  try {
    const token = await finishSignIn();
    if (token) {
      keepKey(token);
    }
  } catch (error) {
    failure = messageOf(error);
  }
}

/**
 * Requests that fail together share one question.
 * @param {string} refusal what the service said of the present key
 * @returns {Promise<boolean>} whether someone has signed in
 */
export function askToSignIn(refusal) {
  asking ??= ask(refusal).finally(() => (asking = undefined));
  return asking;
}

/** @param {Api.SignInProvider} provider */
function providerChoice(provider) {
  const trouble = div("stack");
  const start = () => startSignIn(provider).catch((error) => fill(trouble, notice("bad", messageOf(error))));
  const leave = button(`Sign in at ${new URL(provider.authorizationEndpoint).hostname}`, start, "primary");
  const about = h("small", {}, "You come back to this page, with what you have typed.");
  return [div("actions", leave, about), trouble, h("p", { className: "divider" }, "or")];
}

/** @param {string} refusal */
async function ask(refusal) {
  const expired = usedProvider() && "Your sign-in has expired.";
  const reasons = [failure || (hasKey() && (expired || refusal))];
  failure = "";
  const provider = await findProvider().catch((error) => void reasons.push(messageOf(error)));
  forgetKey();
  const key = input({ type: "password", required: true, pattern: String.raw`\s*[!-~]+\s*` });
  key.title = "A key has no spaces, and only the characters of ASCII";
  const content = [
    reasons.map((reason) => reason && notice("bad", reason)),
    provider ? providerChoice(provider) : h("p", {}, "This service needs an API key or a token."),
    field("API key", key, "It is kept until you close this tab."),
  ];
  async function submit() {
    /** @type {Promise<Api.Caller>} */
    const checked = askOnce("caller", { headers: authorization(key.value.trim()) });
    const known = await checked.catch((error) => {
      throw [401, 403].includes(error.status) ? new FieldError(key, error.message) : error;
    });
    forgetProvider();
    keepKey(key.value.trim());
    welcome(known);
  }
  return openDialog("Sign in", content, provider ? "Use the key" : "Sign in", submit, { draft: false });
}
