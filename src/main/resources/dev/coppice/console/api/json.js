// JSON in which an integer of more than 53 bits is a bigint, so that no id is rounded on its way in or out.

/**
 * @param {string} text
 * @returns {unknown}
 */
export function parseJson(text) {
  return JSON.parse(text, (_, value, { source = "" } = {}) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value,
  );
}

/**
 * @param {unknown} value
 * @param {number} [indent]
 */
export function writeJson(value, indent) {
  return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? JSON.rawJSON(String(item)) : item), indent);
}
