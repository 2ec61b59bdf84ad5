// Signs in and out at an OpenID Connect provider, by the authorization code flow with PKCE.

import { askOnce } from "./http.js";

/** What a tab remembers while it is at the provider. */
const PENDING = "coppice.sign-in";
const ID_TOKEN = "coppice.id-token";

/** Set when the provider's own session may be of the wrong account. */
const ASK_ACCOUNT = "coppice.ask-account";

const consoleUrl = () => location.origin + location.pathname;

/** @param {Uint8Array} bytes */
const base64url = (bytes) =>
  btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

const randomText = () => base64url(crypto.getRandomValues(new Uint8Array(32)));

/** @param {string} text */
const sha256 = async (text) =>
  base64url(new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))));

/**
 * @param {string} endpoint
 * @param {Record<string, string>} parameters
 */
function visit(endpoint, parameters) {
  const url = new URL(endpoint);
  Object.entries(parameters).forEach(([name, value]) => url.searchParams.set(name, value));
  location.assign(url);
}

/** @returns {Promise<Api.SignInProvider | undefined>} */
export const findProvider = async () =>
  /** @type {{provider?: Api.SignInProvider}} */ (await askOnce("sign-in", {})).provider;

/** Whether the present token, or the one that has just expired, came from the provider. */
export const usedProvider = () => sessionStorage.getItem(ID_TOKEN) !== null;

export const forgetProvider = () => sessionStorage.removeItem(ID_TOKEN);

/**
 * Leaves the page. The provider sends the browser back.
 * @param {Api.SignInProvider} provider
 */
export async function startSignIn({ authorizationEndpoint, clientId, scopes }) {
  if (!isSecureContext) {
    throw new Error("Signing in needs HTTPS. Open the console at its https:// address.");
  }
  const [state, verifier] = [randomText(), randomText()];
  sessionStorage.setItem(PENDING, JSON.stringify({ state, verifier, page: location.hash }));
  visit(authorizationEndpoint, {
    response_type: "code",
    client_id: clientId,
    redirect_uri: consoleUrl(),
    scope: scopes,
    state,
    nonce: await sha256(`nonce ${verifier}`),
    code_challenge: await sha256(verifier),
    code_challenge_method: "S256",
    ...(sessionStorage.getItem(ASK_ACCOUNT) && { prompt: "select_account" }),
  });
}

/**
 * If the browser has come back from the provider: puts the page's address back at once, and then gets the token.
 * @returns {Promise<string | undefined>}
 */
export async function finishSignIn() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("code") && !answer.has("error")) {
    return undefined;
  }
  /** @type {{state: string, verifier: string, page: string} | null} */
  const pending = JSON.parse(sessionStorage.getItem(PENDING) ?? "null");
  sessionStorage.removeItem(PENDING);
  history.replaceState(null, "", consoleUrl() + (pending?.page ?? ""));
  if (!pending || pending.state !== answer.get("state")) {
    throw new Error("That sign-in was not started in this tab, so it was ignored.");
  }
  sessionStorage.setItem(ASK_ACCOUNT, "true");
  if (answer.has("error")) {
    throw new Error(`The provider did not sign you in: ${answer.get("error_description") ?? answer.get("error")}`);
  }
  const body = JSON.stringify({ code: answer.get("code"), codeVerifier: pending.verifier, redirectUri: consoleUrl() });
  /** @type {{token: string, idToken: string}} */
  const tokens = await askOnce("sign-in", { method: "POST", headers: { "Content-Type": "application/json" }, body });
  sessionStorage.removeItem(ASK_ACCOUNT);
  sessionStorage.setItem(ID_TOKEN, tokens.idToken);
  return tokens.token;
}

/**
 * Ends the provider's own session too, where it has a way. Otherwise the next sign-in asks which account to use.
 * @returns {Promise<boolean>} whether the page is being left
 */
export async function signOutOfProvider() {
  const idToken = sessionStorage.getItem(ID_TOKEN);
  forgetProvider();
  if (!idToken) {
    return false;
  }
  sessionStorage.setItem(ASK_ACCOUNT, "true");
  const provider = await findProvider().catch(() => undefined);
  if (provider?.endSessionEndpoint) {
    const parameters = { id_token_hint: idToken, client_id: provider.clientId, post_logout_redirect_uri: consoleUrl() };
    visit(provider.endSessionEndpoint, parameters);
  }
  return Boolean(provider?.endSessionEndpoint);
}
