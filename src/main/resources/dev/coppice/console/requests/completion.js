// Names that complete: a whole field's, or the one at the caret of an expression.

import { combobox } from "../ui/combobox.js";
import { number } from "../ui/format.js";
import { FUNCTIONS } from "./functions.js";

const SHOWN = 30;

/** Quotes are right for any name, so this needs only to be generous. */
const RESERVED = new Set(
  `all and any as at between both by case cast check column constraint cross current default distinct else end except
  exists false fetch for foreign from full global group groups having if ilike in inner intersect interval into is join
  key lateral left like limit minus natural not null offset on only or order outer over partition public range right row
  rows sample select set some start table then top trailing true union unique user using value values when where window
  with xor`.split(/\s+/),
);

/**
 * A column's name as an expression has it.
 * @param {string} name
 */
const quoted = (name) =>
  /^[a-z]\w*$/i.test(name) && !RESERVED.has(name.toLowerCase()) ? name : `"${name.replaceAll('"', '""')}"`;

/**
 * Those that contain what was typed, and first those that start with it.
 * @param {Suggestion[]} all
 * @param {string} typed
 */
function matching(all, typed) {
  /** @param {Suggestion} option */
  const place = ({ value }) => value.toLowerCase().replace(/^"/, "").indexOf(typed.toLowerCase());
  const found = [...all.filter((option) => place(option) === 0), ...all.filter((option) => place(option) > 0)];
  const note = found.length > SHOWN ? `${number(found.length - SHOWN)} more. Type to narrow them.` : "";
  return { options: found.slice(0, SHOWN), note };
}

/**
 * A combobox stays closed if its text is its only suggestion.
 * @param {string} text
 */
const nothingFor = (text) => ({ options: text ? [{ value: text }] : [], note: "Nothing to suggest." });

/**
 * @param {HTMLInputElement} control
 * @param {() => Promise<Suggestion[]>} all
 */
export const completeName = (control, all) =>
  combobox(control, async (text) => {
    const found = matching(await all(), text.trim());
    return found.options.length ? found : nothingFor(text);
  });

/**
 * The name that ends at the caret, with any opening quote. Within a string or a number there is none.
 * @param {string} before
 */
function nameAtCaret(before) {
  const last = before.match(/'(?:[^']|'')*'?|"(?:[^"]|"")*"?|[\p{L}\p{N}_]+|[^]/gu)?.at(-1) ?? "";
  if (/^['\d]/.test(last) || /^"(?:[^"]|"")*"$/.test(last)) {
    return undefined;
  }
  return /^["\p{L}_]/u.test(last) ? last : "";
}

/**
 * Call it before adding other listeners, since they must not hear of the bare suggestion.
 * @param {HTMLInputElement} control
 * @param {() => Promise<Api.Column[]>} columns
 * @param {Record<string, string>} calls
 */
export function completeExpression(control, columns, calls = {}) {
  /** @type {{before: string, after: string, options: Suggestion[]}} */
  let around = { before: "", after: "", options: [] };
  // The combobox puts a choice in place of the whole text.
  control.addEventListener("input", ({ isTrusted }) => {
    const chosen = control.value;
    if (!isTrusted && around.options.some(({ value }) => value === chosen)) {
      const takesArguments = chosen.endsWith("()") && !around.options.some(({ about }) => about === chosen);
      const caret = around.before.length + chosen.length - (takesArguments ? 1 : 0);
      control.value = around.before + chosen + around.after;
      control.setSelectionRange(caret, caret);
    }
  });
  return combobox(control, async (text) => {
    const known = await columns();
    const caret = control.selectionStart ?? 0;
    const word = nameAtCaret(control.value.slice(0, caret));
    // Typing opens the list only within a name. The down arrow opens it anywhere.
    if (word === undefined || (text && !word)) {
      return nothingFor(text);
    }
    const isQuoted = word.startsWith('"');
    const functions = Object.entries(isQuoted ? {} : { ...calls, ...FUNCTIONS });
    const found = matching(
      [
        ...known.map(({ name, type }) => ({ value: quoted(name), about: type })),
        ...functions.map(([name, about]) => ({ value: `${name}()`, about })),
      ],
      word.replace(/^"/, ""),
    );
    const after = control.value.slice(caret).replace(isQuoted ? /^"/ : word ? /^[\p{L}\p{N}_]*/u : "", "");
    around = { before: control.value.slice(0, caret - word.length), after, options: found.options };
    const done = found.options.length === 1 && found.options[0]?.value === word;
    return found.options.length && !done ? found : nothingFor(text);
  });
}
