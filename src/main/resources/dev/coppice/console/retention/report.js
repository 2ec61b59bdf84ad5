// A retention rule, and what it removes, in words.

import { h } from "../ui/dom.js";
import { number, plural } from "../ui/format.js";
import { figures, fold, notice } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** Of the names that are shown without a fold. */
const FEW = 12;

/**
 * A sentence for each part.
 * @param {Api.RetentionRule} rule
 */
export function describeRule({ versions, jobs, changes }) {
  /** @param {{olderThanDays: number}} part */
  const age = ({ olderThanDays }) => plural(olderThanDays, "day");
  const models = [
    versions?.models && ` of ${versions.models.join(", ")}`,
    versions?.except && ` (not of ${versions.except.join(", ")})`,
  ].join("");
  return [
    versions &&
      `Versions${models} are removed after ${age(versions)}, except each model's newest ${versions.keepLast ?? 1} and those with a request in the last ${plural(versions.idleDays ?? 30, "day")}.`,
    jobs && `Ended jobs are removed after ${age(jobs)}${jobs.keepLast ? `, except the newest ${jobs.keepLast}` : ""}.`,
    changes && `Entries of the change log are removed after ${age(changes)}.`,
  ].filter((text) => typeof text === "string");
}

/**
 * @param {string} title
 * @param {string[]} listed
 * @param {number} count of which the first were listed
 */
function names(title, listed, count) {
  const text = listed.join(", ") + (count > listed.length ? ` and ${number(count - listed.length)} more` : "");
  return count > FEW
    ? fold(`${title}: ${number(count)}`, h("p", {}, text))
    : count > 0 && h("p", {}, `${title}: ${text}`);
}

/** @param {Api.RetentionReport} report */
export function reportOf({ dryRun, counts, versions, jobs, kept }) {
  const done = dryRun ? "to remove" : "removed";
  const inUse = table("In use", kept, [
    ["Kept", ({ version, job }) => version ?? `Job ${job}`],
    ["Why", ({ reason }) => reason, "sentence"],
  ]);
  return [
    counts.versions + counts.jobs + counts.changes
      ? figures([
          [`Versions ${done}`, number(counts.versions)],
          [`Jobs ${done}`, number(counts.jobs)],
          [`Changes ${done}`, number(counts.changes)],
        ])
      : notice("good", dryRun ? "Nothing would be removed today." : "Nothing was removed."),
    names("Versions", versions, counts.versions),
    names("Jobs", jobs, counts.jobs),
    counts.kept > 0 && fold(`Old enough, but in use: ${number(counts.kept)}`, inUse),
  ];
}
