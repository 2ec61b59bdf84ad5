// Values on one line of text. What cannot be read is sent as it was typed, so that the service says what is wrong.

import { parseJson, writeJson } from "../api/json.js";

const DECIMAL = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i;

/** @param {unknown} value */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {unknown} value */
const isScalar = (value) => typeof value !== "object";

/** @param {string} text */
const items = (text) => text.split(",").flatMap((item) => item.trim() || []);

/** @type {Syntax} */
export const TEXT = { write: (value) => (typeof value === "string" ? value : undefined), read: (text) => text.trim() };

/** @type {Syntax} */
export const NUMBER = {
  write: (value) => (isScalar(value) ? String(value) : undefined),
  read(typed) {
    const text = typed.trim();
    const figure = /^-?\d+$/.test(text) && DECIMAL.test(text) ? parseJson(text) : Number(text);
    return text && (typeof figure === "bigint" || Number.isFinite(figure)) ? figure : text;
  },
};

/**
 * A number, a boolean or a text, whichever it looks like. A code such as 007 stays text.
 * @type {Syntax}
 */
export const VALUE = {
  write: NUMBER.write,
  read(typed) {
    const text = typed.trim();
    return text === "true" || text === "false" ? text === "true" : DECIMAL.test(text) ? NUMBER.read(text) : text;
  },
};

/**
 * @param {Syntax} each
 * @returns {Syntax}
 */
export const listOf = (each) => ({
  write(value) {
    const texts = Array.isArray(value) ? value.map(each.write) : [undefined];
    return texts.every((text) => text && text === text.trim() && !text.includes(",")) ? texts.join(", ") : undefined;
  },
  read: (text) => (items(text).length ? items(text).map(each.read) : ""),
});

/**
 * An XGBoost parameter: a value, a list as in `auc, logloss`, or values by name as in `age: 1, price: -1`.
 * @type {Syntax}
 */
export const PARAMETER = {
  write(value) {
    const named = isObject(value) && Object.entries(value).map(([name, item]) => `${name}: ${item}`);
    const list = value?.length === 1 ? `${value},` : listOf(VALUE).write(value);
    const text = isScalar(value) ? String(value) : named ? named.join(", ") : list;
    return text !== undefined && writeJson(PARAMETER.read(text)) === writeJson(value) ? text : writeJson(value);
  },
  read(text) {
    if (/^\s*[[{("]/.test(text)) {
      try {
        return parseJson(text);
      } catch {
        return text.trim();
      }
    }
    const named = items(text).map((item) => item.match(/^(.+):\s*(-?\d+)$/));
    if (named.length && named.every(Boolean)) {
      return Object.fromEntries(named.map((match) => [match?.[1]?.trim(), Number(match?.[2])]));
    }
    return text.includes(",") ? items(text).map(VALUE.read) : VALUE.read(text);
  },
};

/**
 * What a tuning tries of a parameter: `2, 4, 8`, `3 to 10` or `0.05 to 0.4 log`.
 * @type {Syntax}
 */
export const RANGE = {
  write: (value) =>
    value?.min === undefined
      ? listOf(VALUE).write(value?.values ?? value)
      : `${value.min} to ${value.max}${value.scale === "log" ? " log" : ""}`,
  read(text) {
    const [, min, max = "", log] = text.trim().match(/^(\S+)\s+to\s+(\S+)(\s+log)?$/) ?? [];
    return min
      ? { min: NUMBER.read(min), max: NUMBER.read(max), scale: log ? "log" : undefined }
      : listOf(VALUE).read(text);
  },
};

/**
 * A mark of a file, in which spaces count and `\t` is a tab.
 * @type {Syntax}
 */
export const MARK = {
  write: (value) => TEXT.write(value)?.replaceAll("\t", String.raw`\t`),
  read: (text) => text.replaceAll(String.raw`\t`, "\t"),
};
