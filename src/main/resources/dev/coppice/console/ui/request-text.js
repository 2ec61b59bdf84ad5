// A request as a command for a POSIX shell, and as a program for the Python client.

import { parseJson, writeJson } from "../api/json.js";
import { hasKey } from "../api/key.js";

const WIDTH = 88;

const serviceUrl = () => new URL(".", location.href).href.replace(/\/$/, "");

/** @param {string} text */
const shellWord = (text) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`);

/** @param {ShownRequest} request */
export function asCurl({ method = "POST", route, body, file }) {
  const sends = body !== undefined || file !== undefined;
  const verb = method === (sends ? "POST" : "GET") ? "" : `-X ${method} `;
  const json = body === undefined ? "" : writeJson(body, writeJson(body).length > WIDTH ? 2 : 0);
  return [
    `curl ${verb}${shellWord(`${serviceUrl()}/api/v1/${route}`)}`,
    hasKey() && '-H "Authorization: Bearer $COPPICE_API_KEY"',
    json && `-H 'Content-Type: application/json'`,
    json && `-d ${shellWord(json)}`,
    file !== undefined && `-H 'Content-Type: application/octet-stream'`,
    file !== undefined && `--data-binary ${shellWord(`@./${file}`)}`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

/**
 * @param {string} open
 * @param {string[]} items
 * @param {string} close
 */
function bracketed(open, items, close) {
  const line = open + items.join(", ") + close;
  const lines = items.map((item) => `    ${item.replaceAll("\n", "\n    ")},\n`);
  return line.length <= WIDTH - 16 && !line.includes("\n") ? line : `${open}\n${lines.join("")}${close}`;
}

/**
 * A JSON value as Python's literal. Their strings have the same escapes.
 * @param {unknown} value
 * @returns {string}
 */
export function pythonLiteral(value) {
  if (Array.isArray(value)) {
    return bracketed("[", value.map(pythonLiteral), "]");
  }
  if (value && typeof value === "object") {
    const entries = Object.entries(value).map(([key, item]) => `${writeJson(key)}: ${pythonLiteral(item)}`);
    return bracketed("{", entries, "}");
  }
  return value === true ? "True" : value === false ? "False" : value === null ? "None" : writeJson(value);
}

/**
 * @param {string} callee
 * @param {unknown[]} positional
 * @param {Record<string, unknown>} named
 */
export function pythonCall(callee, positional, named = {}) {
  const given = Object.entries(named).filter(([, value]) => value !== undefined);
  const keywords = given.map(([key, value]) =>
    /^(?!(from|in|is|as|if|for|class|lambda|with)$)[a-z]\w*$/i.test(key)
      ? `${key}=${pythonLiteral(value)}`
      : `**${pythonLiteral({ [key]: value })}`,
  );
  return bracketed(`${callee}(`, [...positional.map(pythonLiteral), ...keywords], ")");
}

/** @param {ShownRequest} request */
function clientCall({ method = "POST", route, body }) {
  const json = body === undefined ? undefined : parseJson(writeJson(body));
  if (method === "POST" && route === "jobs") {
    const { type, ...fields } = /** @type {Record<string, unknown>} */ (json);
    const snakeCase = Object.entries(fields).map(([key, value]) => [
      key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
      value,
    ]);
    return pythonCall("result = client.run", [type], Object.fromEntries(snakeCase));
  }
  const [resource, query] = route.split("?");
  const positional = json === undefined ? [method, resource] : [method, resource, json];
  return pythonCall("result = client.request", positional, Object.fromEntries(new URLSearchParams(query)));
}

/** @param {ShownRequest} request */
export const asPython = (request) =>
  [
    "import coppice",
    "",
    `client = coppice.Client(${writeJson(serviceUrl())})${hasKey() ? "  # reads COPPICE_API_KEY" : ""}`,
    request.python ?? clientCall(request),
  ].join("\n");
