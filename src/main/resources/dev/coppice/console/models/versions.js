import { getAll, path, send } from "../api/http.js";
import { confirmThen } from "../ui/dialog.js";
import { div } from "../ui/dom.js";
import { time } from "../ui/format.js";
import { poll } from "../ui/live.js";
import { go, versionLink } from "../ui/navigation.js";
import { badge, rowButton } from "../ui/parts.js";
import { table, unseen } from "../ui/table.js";

/**
 * A model's versions, newest first.
 * @param {string} model
 * @param {AbortSignal} signal
 */
export async function versionsOf(model, signal) {
  /** @type {Api.Version[]} */
  const versions = await getAll(path`models/${model}/versions`, signal);
  return versions.reverse();
}

/**
 * @param {Api.Model} shown
 * @param {AbortSignal} signal
 */
export function versionsTab({ model, version: shown }, signal) {
  return poll(
    signal,
    5,
    () => versionsOf(model, signal),
    (versions, refresh) => {
      /** @param {number} version */
      const remove = (version) =>
        confirmThen(`Delete ${model}@${version}?`, "Its number is never used again.", "Delete", async () => {
          await send("DELETE", path`models/${model}@${version}`);
          return version === shown
            ? go(versions.length > 1 ? path`#/models/${model}@latest/versions` : "#/models")
            : refresh();
        });
      return table("Versions", versions, [
        ["Version", ({ version }) => [versionLink(model, version), version === shown && [" ", badge("shown", "busy")]]],
        ["Aliases", ({ aliases }) => aliases.map((alias) => badge(alias, "good")), "wrap"],
        ["Created", ({ createdAt }) => time(createdAt)],
        [
          unseen("Actions"),
          ({ version, aliases }) =>
            div("actions", !aliases.length && rowButton("Delete", `version ${version}`, () => remove(version), "bad")),
        ],
      ]);
    },
  );
}
