import { download, get, path, send } from "../api/http.js";
import { lineageOf } from "../lineage/page.js";
import { confirmThen, openDialog } from "../ui/dialog.js";
import { field, select } from "../ui/fields.js";
import { time } from "../ui/format.js";
import { load } from "../ui/live.js";
import { go } from "../ui/navigation.js";
import { badge, button, pageHeader, tabs } from "../ui/parts.js";
import { aliasesTab } from "./aliases.js";
import { driftTab } from "./drift.js";
import { overviewTab } from "./overview.js";
import { predictTab } from "./predict.js";
import { versionsTab } from "./versions.js";

/** @param {Api.Model} model */
function exportVersion({ model, version, trees, provenance }) {
  const library = ["LightGBM", "CatBoost", "ONNX"].find((name) => provenance.library === name) ?? "XGBoost";
  /** @type {[string, string][]} */
  const own = trees ? [[library.toLowerCase(), `${library}'s own file, which takes features`]] : [];
  const format = select([["bundle", "A bundle, with its pipeline"], ...own]);
  return openDialog(`Download ${model}@${version}`, field("Format", format), "Download", () =>
    download(path`models/${model}@${version}/export?format=${format.value}`, "*/*"),
  );
}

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
    Predict: () => predictTab(model, signal),
    Drift: () => driftTab(model, signal),
    Versions: () => load(() => versionsTab(model, signal)),
    Aliases: () => load(() => aliasesTab(model, signal)),
    Lineage: () => load(() => lineageOf("models", `${model.model}@${model.version}`, signal)),
  };
  return [
    pageHeader(
      [model.model, " ", badge(`version ${model.version}`, "busy")],
      `${model.provenance.training ? "Trained" : "Imported"} on ${time(model.createdAt)}`,
      button("Delete", () => remove(model.model), "bad"),
      button("Download", () => exportVersion(model)),
    ),
    tabs(path`#/models/${model.model}@${model.version}`, parts, tab),
  ];
}
