// Finds out who is signed in, shows that in the masthead, and signs out.

import { caller, setCaller } from "../api/caller.js";
import { get } from "../api/http.js";
import { forgetKey, hasKey } from "../api/key.js";
import { signOutOfProvider } from "../api/provider.js";
import { confirmThen } from "./dialog.js";
import { fill, find } from "./dom.js";
import { claimDrafts, discardDrafts, draftCount } from "./drafts.js";
import { plural } from "./format.js";
import { go } from "./navigation.js";

function showAccount() {
  const known = caller();
  fill(find("#caller"), hasKey() && known && `${known.displayName ?? known.name} · ${known.role}`);
  find("#sign-out").hidden = !hasKey();
}

/**
 * Takes note of a caller. A page that was built for another is built again, without the other's drafts.
 * @param {Api.Caller} known
 */
export function welcome(known) {
  const before = caller();
  claimDrafts(known.name);
  setCaller(known);
  showAccount();
  if (before && (before.name !== known.name || before.role !== known.role)) {
    // Once the sign-in's own dialog has closed.
    setTimeout(() => go(location.hash));
  }
}

/** Asks the service who the caller is, unless that is known. */
export async function identify() {
  try {
    if (!caller()) {
      welcome(await get("caller"));
    }
  } finally {
    showAccount();
  }
}

async function signOut() {
  discardDrafts();
  forgetKey();
  setCaller(undefined);
  showAccount();
  fill(find("main"), null);
  if (!(await signOutOfProvider())) {
    setTimeout(() => go(location.hash));
  }
}

export function startAccount() {
  find("#sign-out").addEventListener("click", () => {
    const loss = `What you typed into ${plural(draftCount(), "form")} and did not send is discarded.`;
    draftCount() ? confirmThen("Sign out?", loss, "Sign out", signOut) : signOut();
  });
  // The browser's Back button must not bring back the page of someone who has signed out.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
