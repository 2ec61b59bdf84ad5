// Where an alias points, in words.

import { path } from "../api/http.js";
import { link } from "../ui/parts.js";

/** @param {Api.Route} route */
export const describeRoute = ({ version, canary, shadow }) =>
  [
    `Version ${version}`,
    canary && `, with ${canary.percent}% to version ${canary.version}`,
    canary?.rule && " under a rule",
    shadow && `, shadowed by version ${shadow.version}`,
  ].join("");

/**
 * What is lost of an alias's canary or shadow when it gets another route.
 * @param {Api.Route} present
 * @param {Api.Route} [next] none if the alias is deleted
 */
export function trialLoss({ canary, shadow }, next) {
  if (canary) {
    return next?.canary?.version === canary.version
      ? canary.rule && "The canary goes on, but the evidence that its rule has gathered is lost."
      : `The canary of version ${canary.version} ends${canary.rule ? ", and its rule with it" : ""}.`;
  }
  if (shadow) {
    return next?.shadow?.version === shadow.version
      ? "The shadow goes on, but its comparison starts again."
      : `The shadow of version ${shadow.version} ends.`;
  }
  return undefined;
}

/**
 * @param {string} model
 * @param {string} alias
 */
export const aliasLink = (model, alias) => link(`${model}@${alias}`, path`#/models/${model}@latest/aliases`);

/** @param {{model: string, alias: string}} alias */
export const aliasRoute = ({ model, alias }) => path`models/${model}/aliases/${alias}`;

/** @param {{model: string, alias: string}} alias */
export const logAddress = ({ model, alias }) => path`#/logs/${model}@${alias}`;
