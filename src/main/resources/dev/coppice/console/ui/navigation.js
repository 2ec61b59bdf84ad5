// The addresses of the console's pages.

import { path } from "../api/http.js";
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
