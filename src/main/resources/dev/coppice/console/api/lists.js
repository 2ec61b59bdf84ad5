// Finds entries of lists that are too long to read whole.

import { get, withQuery } from "./http.js";

/** @param {Api.Listed[keyof Api.Listed]} entry */
export const nameOf = (entry) => ("name" in entry ? entry.name : entry.model);

/**
 * The entry with that name, if there is one.
 * @template {keyof Api.Listed} K
 * @param {K} list
 * @param {string} name
 * @param {AbortSignal} [signal]
 * @returns {Promise<Api.Listed[K] | undefined>}
 */
export async function entryNamed(list, name, signal) {
  if (!/^[\w.-]{1,128}$/.test(name)) {
    return undefined;
  }
  /** @type {Api.Page<Api.Listed[K]>} */
  const page = await get(withQuery(list, { name }), signal);
  return page.items[0];
}

/**
 * How many entries a list has.
 * @param {string} route with any filters
 * @param {AbortSignal} signal
 */
export async function countOf(route, signal) {
  /** @type {Api.Page<unknown> & {total: number}} */
  const page = await get(withQuery(route, { limit: 1 }), signal);
  return page.total;
}
