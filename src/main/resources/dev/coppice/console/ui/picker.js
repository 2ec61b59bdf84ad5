// A field for the name of a dataset, a model or a pipeline. It asks the service for the few that match what is typed.

import { get, path, withQuery } from "../api/http.js";
import { entryNamed, nameOf } from "../api/lists.js";
import { combobox } from "./combobox.js";
import { markInvalid } from "./errors.js";
import { input } from "./fields.js";
import { number, plural, time } from "./format.js";

const SHOWN = 20;

/** @param {Api.Listed[keyof Api.Listed]} entry */
function about(entry) {
  if ("rows" in entry) {
    return `${plural(entry.rows, "row")}, ${plural(entry.columns.length, "column")}`;
  }
  return "versions" in entry ? plural(entry.versions, "version") : "";
}

/**
 * The newest few versions whose numbers or aliases match what is typed.
 * @param {"models" | "pipelines"} list
 * @param {string} name
 * @param {string} typed
 * @param {AbortSignal} signal
 */
export async function newestVersions(list, name, typed, signal) {
  const query = { q: typed, sort: "-version", limit: SHOWN };
  /** @type {Api.Page<{version: number, aliases?: string[], createdAt: string}>} */
  const { items } = await get(withQuery(path`${list}/${name}/versions`, query), signal);
  return items.map(({ version, aliases = [], createdAt }) => ({
    version,
    aliases,
    about: [...aliases, time(createdAt)].join(", "),
  }));
}

/**
 * @param {"models" | "pipelines"} list
 * @param {string} name
 * @param {string} typed what follows the `@`
 * @param {AbortSignal} signal
 * @returns {Promise<Suggestion[]>}
 */
async function versionsOf(list, name, typed, signal) {
  return (await newestVersions(list, name, typed, signal)).flatMap(({ version, aliases, about }) => [
    { value: `${name}@${version}`, about },
    ...aliases.map((alias) => ({ value: `${name}@${alias}`, about: `now version ${version}` })),
  ]);
}

/**
 * An input whose value is the name, to be put in a `field`. A name that no entry has makes it invalid.
 * @template {"datasets" | "models" | "pipelines"} K
 * @param {K} list
 * @param {object} [options]
 * @param {string | undefined} [options.value]
 * @param {boolean} [options.required]
 * @param {boolean} [options.versions] whether it offers and takes `name@3` and `name@alias` too
 * @param {(entry: Api.Listed[K] | undefined) => void} [options.onPick] hears of each change of the entry that it names,
 *   also through its first value or a draft
 */
export function picker(list, { value = "", required = true, versions = false, onPick } = {}) {
  const noun = list.slice(0, -1);
  const control = input({ className: "picker", value, required, placeholder: required ? `Choose a ${noun}` : "None" });
  /** @type {(text: string) => string[]} */
  const split = (text) => (versions ? text.trim().split("@") : [text.trim()]);
  /** @type {string | undefined} */
  let picked;
  let lookup = new AbortController();

  async function resolve() {
    lookup.abort();
    const { signal } = (lookup = new AbortController());
    const [name = ""] = split(control.value);
    control.setCustomValidity("");
    /** @type {Api.Listed[K] | undefined} */
    let entry;
    try {
      entry = await entryNamed(list, name, signal);
    } catch {
      // The service will judge the name when the form is sent.
      return;
    }
    if (!signal.aborted) {
      control.setCustomValidity(name && !entry ? `No ${noun} is named ${name}.` : "");
      if (picked !== (entry && name)) {
        picked = entry && name;
        onPick?.(entry);
      }
    }
  }

  combobox(control, async (text, signal) => {
    const [name = "", version] = split(text);
    const sort = name ? "name" : list === "pipelines" ? "-createdAt" : "-updatedAt";
    /** @type {Api.Page<Api.Listed[K]> & {total: number}} */
    const { items, total } = await get(withQuery(list, { q: name, sort, limit: SHOWN }), signal);
    const exact =
      items.find((entry) => nameOf(entry) === name) ?? (total > SHOWN && (await entryNamed(list, name, signal)));
    const own = versions && exact && list !== "datasets" ? await versionsOf(list, name, version ?? "", signal) : [];
    /** @param {Api.Listed[K]} entry */
    const offer = (entry) => ({ value: nameOf(entry), about: about(entry) });
    const others = items.filter((entry) => nameOf(entry) !== name).map(offer);
    const options = version === undefined ? [...(exact ? [offer(exact)] : []), ...own, ...others] : own;
    const more = total > SHOWN && version === undefined ? `${number(total - SHOWN)} more. Type to narrow them.` : "";
    return { options, note: options.length ? more : `No ${noun} ${name ? "matches" : "exists yet"}.` };
  });
  control.addEventListener("input", resolve);
  if (value) {
    // A name from an address, a draft or an earlier job may be of something that has since been deleted.
    resolve().then(() => {
      if (control.value === value && control.validity.customError && !control.ariaInvalid) {
        markInvalid(control, control.validationMessage);
      }
    });
  }
  return control;
}
