// The pieces that pages are put together from.

import { div, h, span } from "./dom.js";
import { reworded } from "./wording.js";

/**
 * @param {Child} text
 * @param {string} href
 */
export const link = (text, href, className = "") => h("a", { href, className }, text);

/**
 * @param {string} text
 * @param {() => unknown} action
 */
export const button = (text, action, className = "") =>
  h("button", { type: "button", className: `button ${className}`, onclick: action }, text);

/**
 * A small button of a table's row or a card, whose spoken name tells it from its twins.
 * @param {string} text
 * @param {string} subject
 * @param {() => unknown} action
 */
export const rowButton = (text, subject, action, className = "") =>
  Object.assign(button(text, action, `small ${className}`), { ariaLabel: `${text} ${subject}` });

/**
 * @param {Child} title
 * @param {Child} [about]
 * @param {Child[]} actions
 */
export const pageHeader = (title, about, ...actions) =>
  div("page-header", div("", h("h1", {}, title), about && div("about", about)), div("actions", actions));

/**
 * @param {Child} title
 * @param {Child} content
 * @param {{about?: Child, actions?: Child}} [more]
 */
export const card = (title, content, { about, actions } = {}) =>
  h(
    "section",
    { className: "card" },
    div("card-header", div("", h("h2", {}, title), about && div("about", about)), actions && div("actions", actions)),
    content,
  );

/**
 * @param {string} className
 * @param {Fact[]} entries
 */
const definitions = (className, entries) =>
  h(
    "dl",
    { className },
    entries.map((entry) => entry && entry[1] && h("div", {}, h("dt", {}, entry[0]), h("dd", {}, entry[1]))),
  );

/**
 * Large figures side by side. One with no value is left out.
 * @param {Fact[]} entries
 */
export const figures = (entries) => definitions("figures", entries);

/**
 * Names and values, a line each. One with no value is left out.
 * @param {Fact[]} entries
 */
export const facts = (entries) => definitions("facts", entries);

/**
 * @param {string} text
 * @param {Tone} [tone]
 */
export const badge = (text, tone) => span(`badge ${tone ?? ""}`, text);

/**
 * @param {Tone} tone
 * @param {Child[]} content
 */
export const notice = (tone, ...content) =>
  h("div", { className: `notice ${tone}`, role: tone === "bad" ? "alert" : "note" }, content);

/** @param {string[]} texts */
export const warnings = (texts) => texts.map((text) => notice("warn", reworded(text)));

/**
 * @param {string} title
 * @param {Child} advice
 * @param {Child[]} actions
 */
export const empty = (title, advice, ...actions) =>
  div("empty", h("h2", {}, title), h("p", {}, advice), div("actions", actions));

/**
 * Links to the parts of a page, which are at `base` followed by the name in lower case.
 * @param {string} base
 * @param {Record<string, () => Child>} parts
 * @param {string | undefined} chosen the first by default
 * @returns {Child}
 */
export function tabs(base, parts, chosen) {
  const names = Object.keys(parts);
  const current = names.find((name) => name.toLowerCase() === chosen) ?? names[0] ?? "";
  const links = names.map((name) =>
    h("a", { href: `${base}/${name.toLowerCase()}`, ariaCurrent: name === current ? "page" : null }, name),
  );
  return [h("nav", { className: "tabs", ariaLabel: "Parts of this page" }, links), parts[current]?.()];
}

/**
 * @param {string} summary
 * @param {Child[]} content
 */
export const fold = (summary, ...content) => h("details", {}, h("summary", {}, summary), div("stack", content));

/** @param {string} text */
export const code = (text) => h("pre", { className: "scroller", tabIndex: 0 }, text);
