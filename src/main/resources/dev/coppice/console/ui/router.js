// Shows the page that the address's fragment names.

import { can } from "../api/caller.js";
import { ApiError } from "../api/error.js";
import { identify, startAccount } from "./account.js";
import { find, h } from "./dom.js";
import { load } from "./live.js";
import { pageAddress, pageQuery } from "./navigation.js";
import { empty, link, notice, pageHeader } from "./parts.js";
import { returnFromProvider } from "./sign-in.js";
import { reworded } from "./wording.js";

/** @typedef {Record<string, (visit: Visit) => Child | Promise<Child>>} Routes */

const navigationLinks = () => [
  .../** @type {NodeListOf<HTMLAnchorElement>} */ (find(".masthead").querySelectorAll("nav a")),
];

/**
 * The page of something that has been deleted, or whose name is mistyped.
 * @param {ApiError} error
 * @param {HTMLAnchorElement | undefined} section
 */
function notFound({ message }, section) {
  const back = link(`Go to ${section?.textContent ?? "Home"}`, section?.hash ?? "#/", "button");
  return [pageHeader("Not found", "It may have been deleted."), notice("bad", h("span", {}, reworded(message)), back)];
}

/**
 * @param {Routes} routes
 * @param {AbortSignal} signal
 * @returns {Promise<Child>}
 */
async function page(routes, signal) {
  const [, first, name, tab, ...rest] = pageAddress().split("/").map(decodeURIComponent);
  const section = first || "home";
  const current = navigationLinks().find(({ hash }) => hash === `#/${section}`);
  navigationLinks().forEach((item) => (item.ariaCurrent = item === current ? "page" : null));
  document.title = [name, current?.textContent ?? section, "Coppice"].filter(Boolean).join(" · ");
  await identify();
  signal.throwIfAborted();
  if (!can("read")) {
    const advice = "You may ask for predictions through the API. The console needs the role read.";
    return [pageHeader("No access"), empty("Your role shows nothing here", advice)];
  }
  const route = Object.hasOwn(routes, section) ? routes[section] : undefined;
  if (!route) {
    return [pageHeader("No such page"), empty("Nothing is at this address", link("Go to the first page", "#/"))];
  }
  try {
    return await route({ name: name || undefined, tab, rest, query: pageQuery(), signal });
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) {
      return notFound(error, current);
    }
    throw error;
  }
}

/** @param {Routes} routes */
export async function startRouter(routes) {
  await returnFromProvider();
  const main = find("main");
  let visit = new AbortController();
  function show() {
    visit.abort();
    const { signal } = (visit = new AbortController());
    main.replaceChildren(load(() => page(routes, signal)));
  }
  addEventListener("hashchange", () => {
    document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
    show();
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  find("#skip").addEventListener("click", () => main.focus());
  startAccount();
  show();
}
