// Finds out who is signed in, shows that in the masthead, and signs out.

import { caller, setCaller } from "../api/caller.js";
import { get } from "../api/http.js";
import { forgetKey, hasKey } from "../api/key.js";
import { confirmThen } from "./dialog.js";
import { fill, find } from "./dom.js";
import { claimDrafts, discardDrafts, draftCount } from "./drafts.js";
import { plural } from "./format.js";
import { go } from "./navigation.js";

function showAccount() {
  const known = caller();
  fill(find("#caller"), hasKey() && known && `${known.name} · ${known.role}`);
  find("#sign-out").hidden = !hasKey();
}

/** Asks the service who the caller is, unless that is known. */
export async function identify() {
  try {
    if (!caller()) {
      /** @type {Api.Caller} */
      const known = await get("caller");
      claimDrafts(known.name);
      setCaller(known);
    }
  } finally {
    showAccount();
  }
}

function signOut() {
  discardDrafts();
  forgetKey();
  setCaller(undefined);
  showAccount();
  go(location.hash);
}

export function startAccount() {
  find("#sign-out").addEventListener("click", () => {
    const loss = `What you typed into ${plural(draftCount(), "form")} and did not send is discarded.`;
    draftCount() ? confirmThen("Sign out?", loss, "Sign out", signOut) : signOut();
  });
}
