// The addresses of the console's pages.

import { path, withQuery } from "../api/http.js";
import { link } from "./parts.js";

/**
 * Shows a page, afresh if it is the present one.
 * @param {string} fragment
 */
export function go(fragment) {
  if (location.hash === fragment) {
    dispatchEvent(new HashChangeEvent("hashchange"));
  } else {
    location.hash = fragment;
  }
}

/** The present page's address, without its query. */
export const pageAddress = () => location.hash.split("?")[0] ?? "";

export const pageQuery = () => new URLSearchParams(location.hash.slice(pageAddress().length));

/**
 * Changes parameters of the present address without showing the page afresh. One with no value is removed.
 * @param {Record<string, string | number | undefined>} changes
 * @param {object} [state] what the browser's history keeps with the address
 */
export function setPageQuery(changes, state = history.state) {
  const query = { ...Object.fromEntries(pageQuery()), ...changes };
  history.replaceState(state, "", withQuery(pageAddress() || "#/", query));
}

/** @param {string} name */
export const datasetLink = (name) => link(name, path`#/datasets/${name}`);

/** @param {string} id */
export const jobLink = (id) => link(`Job ${id}`, path`#/jobs/${id}`);

/**
 * @param {string} model
 * @param {number} version
 */
export const versionLink = (model, version, text = `${model}@${version}`) =>
  link(text, path`#/models/${model}@${version}`);
