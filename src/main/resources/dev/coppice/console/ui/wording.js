// The service's messages name fields as a request's JSON does. The console's user knows them by their labels.

import { CSV_OPTIONS } from "../datasets/options.js";
import { TRAIN_FIELDS } from "../train/fields.js";

/** @typedef {Pick<FieldSpec, "label" | "kind" | "options">} Field */

/** A plain word in quotes may be the user's own, such as a column named weight. One like this is the API's. */
const API_NAME = /^[a-z]+[A-Z.][\w.]*$/;

/** @type {[RegExp, string][]} */
const PHRASES = [
  [/Name it in 'features'/, "Tick it under “Features”"],
  [/name it in 'features'/, "tick it under “Features”"],
  [/\b(with|in) '?types\b'?/g, "$1 “Types”"],
  [/Register the dataset again with that option/, "Do that on the dataset's Reading tab"],
  [/^Unknown column ('.*') in the model's inputs\./, "The model needs the column $1, which these rows lack."],
  [
    /^Cannot read row 1, column (.*) Correct it, or send it as missing\.$/,
    "Cannot read $1 Correct it, or leave it empty.",
  ],
  [/the versions in 'models'/, "the versions"],
  [/No trial beat 'train' as it stands/, "No trial beat the form's own settings"],
  [/, which 'after' names,/, ", which had to succeed first,"],
  [/ GET \S+ lists them\.$/, ""],
  [/ Send the file as the body: curl .*/, ""],
];

/**
 * @param {FieldSpec[]} specs
 * @returns {(pointer: string) => Field | undefined}
 */
const among = (specs) => (pointer) => specs.find(({ key, label }) => label && `/${key}` === pointer);

/** @param {string} name */
const pointerOf = (name) => `/${name.replaceAll(".", "/")}`;

/**
 * An error or a warning of the service, in the console's words.
 * @param {string} message
 * @param {(pointer: string) => Field | undefined} fieldAt of the form that it is about; by default the Train page's
 * @param {string} [pointer] to the field that is at fault, whose name may begin the message
 */
export function reworded(message, fieldAt = among(TRAIN_FIELDS), pointer) {
  /** @param {string} name */
  const named = (name) => fieldAt(pointerOf(name)) ?? among(CSV_OPTIONS)(pointerOf(name));

  /** @type {(name: string, otherwise: string) => string} */
  const label = (name, otherwise) => (named(name) ? `“${named(name)?.label}”` : otherwise);

  return PHRASES.reduce((text, [phrase, words]) => text.replace(phrase, words), message)
    .replace(/\b([Ss])et ('[\w.]+'(?: and '[\w.]+')*) to true/g, (all, initial, /** @type {string} */ names) => {
      const flags = names.split(" and ").map((name) => name.slice(1, -1));
      return flags.every((name) => named(name)?.kind === "flag")
        ? `${initial === "S" ? "Tick" : "tick"} ${flags.map((name) => label(name, name)).join(" and ")}`
        : all;
    })
    .replace(/'([\w.]+)' to '(\w+)'/g, (all, name, value) => {
      const [, text] = named(name)?.options?.find(([option]) => option === value) ?? [];
      return text ? `${label(name, name)} to “${text}”` : all;
    })
    .replace(/'([\w.]+)'/g, (quoted, name, place) =>
      API_NAME.test(name) || (place === 0 && pointer?.endsWith(pointerOf(name))) ? label(name, quoted) : quoted,
    )
    .replace(/(?<= )(?:csv|params)\.\w+/g, (name) => label(name, name));
}
