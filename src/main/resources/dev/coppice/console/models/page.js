import { get, path, send, withQuery } from "../api/http.js";
import { lineageOf } from "../lineage/page.js";
import { confirmThen } from "../ui/dialog.js";
import { time } from "../ui/format.js";
import { load } from "../ui/live.js";
import { go } from "../ui/navigation.js";
import { badge, button, link, pageHeader, tabs } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { aliasesTab } from "./aliases.js";
import { driftTab } from "./drift.js";
import { exportVersion } from "./export.js";
import { overviewTab } from "./overview.js";
import { predictTab } from "./predict.js";
import { versionsTab } from "./versions.js";

/** @param {string} name */
const remove = (name) =>
  confirmThen(
    `Delete the model ${name}?`,
    "All of its versions are deleted, and its callers get errors.",
    "Delete",
    () => send("DELETE", path`models/${name}`).then(() => go("#/models")),
  );

/**
 * @param {string} reference
 * @param {string | undefined} tab
 * @param {AbortSignal} signal
 */
export async function modelPage(reference, tab, signal) {
  /** @type {Api.Model} */
  const model = await get(path`models/${reference}`, signal);
  const parts = {
    Overview: () => overviewTab(model),
    Predict: () => load(() => predictTab(model, signal)),
    Drift: () => driftTab(model, signal),
    Versions: () => load(() => versionsTab(model, signal)),
    Aliases: () => load(() => aliasesTab(model, signal)),
    Lineage: () => load(() => lineageOf("models", `${model.model}@${model.version}`, signal)),
  };
  return [
    pageHeader(
      [model.model, " ", badge(`version ${model.version}`, "busy")],
      `${model.provenance.training ? "Trained" : "Imported"} on ${time(model.createdAt)}`,
      needs(
        "admin",
        button("Delete the model", () => remove(model.model), "bad"),
      ),
      button("Export", () => exportVersion(model)),
      model.comparable &&
        needs(
          "write",
          link("Compare it", withQuery("#/compare", { models: `${model.model}@${model.version}` }), "button"),
        ),
      needs(
        "write",
        link("Score a file", withQuery("#/score", { model: `${model.model}@${model.version}` }), "button primary"),
      ),
    ),
    tabs(path`#/models/${model.model}@${model.version}`, parts, tab),
  ];
}
