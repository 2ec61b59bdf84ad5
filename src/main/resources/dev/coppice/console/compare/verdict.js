// Says which version is better, and no more surely than the intervals allow. Each of those is against the first version.

import { meaningOf } from "../models/metrics.js";
import { number, percent } from "../ui/format.js";

/** @typedef {"better" | "worse" | "unclear" | "same" | "untested" | "unmeasured"} Outcome */

/** @param {{model: string, version: number}} one */
export const nameOf = ({ model, version }) => `${model}@${version}`;

/** @param {string} metric */
const sign = (metric) => (meaningOf(metric)?.better === "higher" ? 1 : -1);

/**
 * How a version stands to the first.
 * @param {Api.ComparedVersion} version
 * @param {string} metric
 * @returns {Outcome}
 */
export function outcomeOf({ differences }, metric) {
  const { difference, low, high } = differences?.[metric] ?? {};
  if (difference === undefined) {
    return "unmeasured";
  }
  if (difference === 0 && !low && !high) {
    return "same";
  }
  if (low === undefined || high === undefined) {
    return "untested";
  }
  return low <= 0 && high >= 0 ? "unclear" : sign(metric) * difference > 0 ? "better" : "worse";
}

/**
 * @param {Api.ComparedVersion} first
 * @param {Api.ComparedVersion} other
 * @param {string} metric
 * @param {number} confidence
 * @returns {[claim: string, reason: string]}
 */
function sentences(first, other, metric, confidence) {
  const { difference = 0, low = 0, high = 0 } = other.differences?.[metric] ?? {};
  const otherLeads = sign(metric) * difference >= 0;
  const [ahead, behind] = otherLeads ? [other, first] : [first, other];
  const [least = 0, most = 0] = [low, high]
    .map((end) => (otherLeads ? 1 : -1) * sign(metric) * end)
    .sort((a, b) => a - b);
  const figures = `${number(ahead.metrics[metric])} against ${number(behind.metrics[metric])}`;
  const pair = `${nameOf(first)} and ${nameOf(other)}`;
  const sure = `With ${percent(confidence)} confidence`;
  switch (outcomeOf(other, metric)) {
    case "unmeasured":
      return [`${pair} cannot be compared by ${metric}.`, "It could not be computed for both on these rows."];
    case "same":
      return [`${pair} have the same ${metric} on these rows.`, `Both have ${number(first.metrics[metric])}.`];
    case "untested":
      return [
        `These rows cannot tell which of ${pair} is better by ${metric}.`,
        `${nameOf(ahead)} has ${figures}, but there is no interval: the rows are too few, in all or of a class.`,
      ];
    case "unclear":
      return [
        `These rows do not show which of ${pair} is better by ${metric}.`,
        `${nameOf(ahead)} has ${figures}, which may be chance. ${sure} it is between ${number(-least, 2)} worse and ${number(most, 2)} better.`,
      ];
    default:
      return [
        `${nameOf(ahead)} is better than ${nameOf(behind)} by ${metric}.`,
        `It has ${figures}. ${sure} it is better by ${number(least, 2)} to ${number(most, 2)}, so that is unlikely to be chance.`,
      ];
  }
}

/**
 * The other metrics that clearly say something else.
 * @param {Api.ComparedVersion} first
 * @param {Api.ComparedVersion} other
 * @param {string} metric
 */
function dissent(first, other, metric) {
  return /** @type {const} */ (["better", "worse"]).flatMap((outcome) => {
    const names = Object.keys(other.metrics).filter((name) => outcomeOf(other, name) === outcome);
    return names.length && outcome !== outcomeOf(other, metric)
      ? `By ${names.join(" and ")}, though, ${nameOf(outcome === "better" ? other : first)} is better.`
      : [];
  });
}

/**
 * For each version but the first.
 * @param {Pick<Api.EvaluateResult, "versions" | "confidence">} result
 * @param {string} metric
 */
export function verdicts({ versions: [first, ...others], confidence }, metric) {
  return others.flatMap((other) => {
    if (!first) {
      return [];
    }
    const [claim, reason] = sentences(first, other, metric, confidence);
    return { outcome: outcomeOf(other, metric), claim, reason: [reason, ...dissent(first, other, metric)].join(" ") };
  });
}

/**
 * Among three or more, the one with the best figure, unless it is the first: no interval sets it against the rest.
 * @param {Api.ComparedVersion[]} versions
 * @param {string} metric
 */
export function untestedLeader(versions, metric) {
  /** @param {Api.ComparedVersion} version */
  const score = ({ metrics }) => sign(metric) * (metrics[metric] ?? -sign(metric) * Infinity);
  const leader = versions.reduce((best, next) => (score(next) > score(best) ? next : best));
  const text = `${nameOf(leader)} has the best ${metric}, but it was tested only against the first version.`;
  return versions.length > 2 && leader !== versions[0] ? { leader, text } : undefined;
}
