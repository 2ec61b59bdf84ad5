// Parts of the sentences that describe steps.

import { entriesOf } from "../requests/lists.js";

const conjunction = new Intl.ListFormat("en-GB");

/**
 * @param {unknown} names one, or a list
 * @param {string} all what no name, or a lone star, stands for
 */
export function list(names, all = "every column that suits") {
  const texts = [names ?? "*"].flat().map(String);
  return texts.join() === "*" ? all : conjunction.format(texts);
}

/**
 * @param {unknown} entries
 * @param {string} link the word between a name and its value
 */
export const each = (entries, link) =>
  entriesOf(entries)
    .map(([name, value]) => `${name} ${link} ${value}`)
    .join("; ");

/**
 * Columns, each with its name in another dataset.
 * @param {unknown} entries
 */
export const keys = (entries) =>
  list(entriesOf(entries).map(([here, there]) => (here === there ? here : `${here} (there ${there})`)));
