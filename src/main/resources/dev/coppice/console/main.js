// Shows the page that the address's fragment names.

import { forgetKey, hasKey, onKeyChange } from "./api/key.js";
import { datasetsPage } from "./datasets/list.js";
import { datasetPage } from "./datasets/page.js";
import { jobsPage } from "./jobs/list.js";
import { jobPage } from "./jobs/page.js";
import { modelsPage } from "./models/list.js";
import { modelPage } from "./models/page.js";
import { poolPage } from "./pool/page.js";
import { trainPage } from "./train/page.js";
import { find } from "./ui/dom.js";
import { load } from "./ui/live.js";
import { empty, link, pageHeader } from "./ui/parts.js";

/**
 * @param {string} fragment
 * @param {AbortSignal} signal
 * @returns {Promise<Child>}
 */
async function page(fragment, signal) {
  const [, section = "datasets", name, tab] = fragment.split("/").map(decodeURIComponent);
  document.title = [name, section, "Coppice"].filter(Boolean).join(" · ");
  for (const item of find("nav").children) {
    item.ariaCurrent = item.getAttribute("href") === `#/${section}` ? "page" : null;
  }
  switch (section) {
    case "datasets":
      return name ? datasetPage(name, tab, signal) : datasetsPage(signal);
    case "train":
      return trainPage(name, signal);
    case "jobs":
      return name ? jobPage(name, signal) : jobsPage(tab, signal);
    case "models":
      return name ? modelPage(name, tab, signal) : modelsPage(signal);
    case "pool":
      return poolPage(signal);
    default:
      return [
        pageHeader("No such page"),
        empty("Nothing is at this address", link("Go to the datasets", "#/datasets")),
      ];
  }
}

const main = find("main");
let visit = new AbortController();

function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  main.replaceChildren(load(() => page(location.hash, signal)));
}

function showSignOut() {
  find("#sign-out").hidden = !hasKey();
}

addEventListener("hashchange", () => {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  show();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
find("#skip").addEventListener("click", () => main.focus());
find("#sign-out").addEventListener("click", () => {
  forgetKey();
  show();
});
onKeyChange(showSignOut);
showSignOut();
show();
