// A model's versions side by side.

import { get, getAll, path, send } from "../api/http.js";
import { trainingOf } from "../jobs/results.js";
import { confirmThen } from "../ui/dialog.js";
import { div } from "../ui/dom.js";
import { NONE, time } from "../ui/format.js";
import { poll } from "../ui/live.js";
import { go, versionLink } from "../ui/navigation.js";
import { badge, rowButton } from "../ui/parts.js";
import { table, unseen } from "../ui/table.js";
import { metricFigures } from "./measures.js";

const MOST_METRICS = 4;

/**
 * The versions come newest first.
 * @param {string} model
 * @param {AbortSignal} signal
 */
export async function versionsAndAliases(model, signal) {
  /** @type {[Api.Version[], Api.Alias[]]} */
  const [versions, aliases] = await Promise.all([
    getAll(path`models/${model}/versions`, signal),
    getAll(path`models/${model}/aliases`, signal),
  ]);
  return { versions: versions.reverse(), aliases };
}

/**
 * A column for each metric. They come from the recent jobs, since to describe a version is to load it.
 * @param {string} model
 * @param {AbortSignal} signal
 * @returns {Promise<import("../ui/table.js").Column<Api.Version>[]>}
 */
async function metricColumns(model, signal) {
  /** @type {Api.Page<Api.Job>} */
  const recent = await get("jobs", signal);
  const made = recent.items.flatMap((job) => trainingOf(job) ?? []).filter((result) => result.model === model);
  const figures = new Map(made.map(({ version, metrics }) => [version, new Map(metricFigures(metrics))]));
  const names = new Set([...figures.values()].flatMap((ofVersion) => [...ofVersion.keys()]));
  return [...names]
    .slice(0, MOST_METRICS)
    .map((name) => [name, ({ version }) => figures.get(version)?.get(name) ?? NONE, "num"]);
}

/**
 * @param {number} version
 * @param {Api.Alias[]} aliases
 */
const uses = (version, aliases) =>
  aliases.flatMap(({ alias, canary, shadow, version: main }) => [
    ...(main === version ? [badge(alias, "good")] : []),
    ...(canary?.version === version ? [badge(`canary of ${alias}`, "warn")] : []),
    ...(shadow?.version === version ? [badge(`shadow of ${alias}`)] : []),
  ]);

/**
 * @param {Api.Model} shown
 * @param {AbortSignal} signal
 */
export async function versionsTab({ model, version: shown }, signal) {
  const metrics = await metricColumns(model, signal);
  const read = () => versionsAndAliases(model, signal);
  return poll(signal, 5, read, ({ versions, aliases }, refresh) => {
    /** @param {number} version */
    const remove = (version) =>
      confirmThen(`Delete ${model}@${version}?`, "Its number is never used again.", "Delete", async () => {
        await send("DELETE", path`models/${model}@${version}`);
        return version === shown
          ? go(versions.length > 1 ? path`#/models/${model}@latest/versions` : "#/models")
          : refresh();
      });
    /** @param {Api.Version} row */
    const actions = ({ version }) =>
      !uses(version, aliases).length &&
      div(
        "actions",
        rowButton("Delete", `version ${version}`, () => remove(version), "bad"),
      );
    return table("Versions", versions, [
      ["Version", ({ version }) => [versionLink(model, version), version === shown && [" ", badge("shown", "busy")]]],
      ["Aliases", ({ version }) => uses(version, aliases), "wrap"],
      ...metrics,
      ["Created", ({ createdAt }) => time(createdAt), "num"],
      [unseen("Actions"), actions],
    ]);
  });
}
