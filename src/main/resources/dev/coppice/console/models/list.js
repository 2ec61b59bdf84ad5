import { getAll, path } from "../api/http.js";
import { field, nameInput } from "../ui/fields.js";
import { NONE, number } from "../ui/format.js";
import { poll } from "../ui/live.js";
import { go, versionLink } from "../ui/navigation.js";
import { badge, button, empty, link, pageHeader } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { uploadDialog } from "../ui/upload-dialog.js";

function importModel() {
  const name = nameInput();
  return uploadDialog({
    title: "Import a model",
    formats: "A file of XGBoost, LightGBM, CatBoost or ONNX, a zipped MLflow folder, or a Coppice bundle",
    name,
    fields: field("Model", name, "A name that is in use gets a new version"),
    method: "POST",
    route: () => path`models/${name.value}/versions`,
    done: (/** @type {Api.Model} */ { model, version }) => go(path`#/models/${model}@${version}`),
  });
}

/** @param {Api.ModelSummary} model */
function aliasBadges({ aliases }) {
  const badges = Object.entries(aliases).map(([alias, version]) => badge(`${alias} → ${version}`, "good"));
  return badges.length ? badges : NONE;
}

/** @param {AbortSignal} signal */
export async function modelsPage(signal) {
  /** @type {() => Promise<Api.ModelSummary[]>} */
  const read = () => getAll("models", signal);
  const header = pageHeader(
    "Models",
    "Every version answers predictions, and an alias says which one callers get.",
    button("Import", importModel),
    link("Train a model", "#/train", "button primary"),
  );
  const list = await poll(signal, 5, read, (models) =>
    models.length
      ? table("Models", models, [
          ["Name", ({ model, aliases, latest }) => versionLink(model, aliases.default ?? latest, model)],
          ["Aliases", aliasBadges, "wrap"],
          ["Versions", ({ versions }) => number(versions), "num"],
          ["Latest", ({ model, latest }) => versionLink(model, latest), "num"],
        ])
      : empty("No models yet", "Train one on a dataset, or import one that was trained elsewhere."),
  );
  return [header, list];
}
