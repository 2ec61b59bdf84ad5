// Requests to the public API: the key goes with each, and a problem becomes an ApiError.

import { askToSignIn } from "../ui/sign-in.js";
import { caller } from "./caller.js";
import { ApiError } from "./error.js";
import { parseJson, writeJson } from "./json.js";
import { authorization, hasKey } from "./key.js";

/** Relative, so that the console works behind a proxy's prefix. */
const ROOT = "api/v1/";

/**
 * A tag for paths, which escapes what is put into them.
 * @param {TemplateStringsArray} texts
 * @param {(string | number)[]} names
 */
export const path = (texts, ...names) =>
  String.raw(texts, ...names.map((name) => encodeURIComponent(name).replaceAll("%40", "@")));

/**
 * A route or a page's address with more query parameters. Those with no value are left out.
 * @param {string} base
 * @param {Record<string, string | number | boolean | null | undefined>} parameters
 */
export function withQuery(base, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const query = given.map(([name, value]) => path`${name}=${String(value)}`).join("&");
  return query ? `${base}${base.includes("?") ? "&" : "?"}${query}` : base;
}

/** @param {Promise<Response>} sent */
async function accepted(sent) {
  const response = await sent.catch((error) => {
    throw error instanceof TypeError ? new Error("Cannot reach the service. Check that it is running.") : error;
  });
  if (response.ok) {
    return response;
  }
  const { status } = response;
  throw new ApiError(
    response.headers.get("Content-Type")?.startsWith("application/problem+json")
      ? await response.json()
      : { status, code: "http_error", detail: `The service answered with the status ${status}.` },
  );
}

/**
 * After a sign-in the request is sent again, unless it was someone else's.
 * @param {(headers: Record<string, string>) => Promise<Response>} attempt
 * @returns {Promise<Response>}
 */
async function authorized(attempt) {
  const headers = authorization();
  const sender = caller()?.name;
  try {
    return await accepted(attempt(headers));
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) {
      const newKey = hasKey() && headers.Authorization !== authorization().Authorization;
      if ((newKey || (await askToSignIn(error.message))) && (!sender || sender === caller()?.name)) {
        return authorized(attempt);
      }
    }
    throw error;
  }
}

/**
 * For the sign-in itself: it adds no key, and asks for none.
 * @template T
 * @param {string} route
 * @param {RequestInit} init
 * @returns {Promise<T>}
 */
export const askOnce = async (route, init) => answer(await accepted(fetch(ROOT + route, init)));

/**
 * @param {string} route
 * @param {RequestInit & {headers?: Record<string, string>}} init
 */
export const request = (route, init) =>
  authorized((headers) => fetch(ROOT + route, { ...init, headers: { ...init.headers, ...headers } }));

/**
 * The answer's type is the one that the caller declares.
 * @template T
 * @param {Response} response
 */
const answer = async (response) => /** @type {T} */ (parseJson((await response.text()) || "null"));

/**
 * @template T
 * @param {string} route
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export const get = async (route, signal) => answer(await request(route, { signal }));

/**
 * Every item of a list that is sure to be short, such as a model's aliases.
 * @template T
 * @param {string} route
 * @param {AbortSignal} signal
 * @returns {Promise<T[]>}
 */
export async function getAll(route, signal, cursor = "") {
  /** @type {Api.Page<T>} */
  const page = await get(withQuery(route, { limit: 1000, cursor }), signal);
  return page.next ? page.items.concat(await getAll(route, signal, page.next)) : page.items;
}

/**
 * @template T
 * @param {"POST" | "PUT" | "DELETE"} method
 * @param {string} route
 * @param {unknown} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export const send = async (method, route, body, signal) =>
  answer(
    await request(route, { method, headers: { "Content-Type": "application/json" }, body: writeJson(body), signal }),
  );

/**
 * Sends a file as the body. Unlike fetch, XMLHttpRequest tells how far it has come.
 * @template T
 * @param {"POST" | "PUT"} method
 * @param {string} route
 * @param {File} file
 * @param {(share: number) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 */
export async function upload(method, route, file, onProgress, signal) {
  /** @type {(headers: Record<string, string>) => Promise<Response>} */
  const attempt = (headers) =>
    new Promise((resolve, reject) => {
      const xhr = new XMLHttpRequest();
      xhr.open(method, ROOT + route);
      xhr.setRequestHeader("Content-Type", "application/octet-stream");
      Object.entries(headers).forEach(([name, value]) => xhr.setRequestHeader(name, value));
      xhr.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 1);
      xhr.onload = () => {
        const type = xhr.getResponseHeader("Content-Type") ?? "";
        resolve(new Response(xhr.responseText, { status: xhr.status, headers: { "Content-Type": type } }));
      };
      xhr.onerror = () => reject(new Error("The upload broke off. Check the service, and choose the file again."));
      xhr.onabort = () => reject(signal.reason);
      signal.addEventListener("abort", () => xhr.abort());
      xhr.send(file);
    });
  return answer(await authorized(attempt));
}
