import { path } from "../api/http.js";
import { field, nameInput } from "../ui/fields.js";
import { NONE, number, time } from "../ui/format.js";
import { pagedList } from "../ui/list.js";
import { go, versionLink } from "../ui/navigation.js";
import { badge, button, empty, link, pageHeader } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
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
export function modelsPage(signal) {
  const header = pageHeader(
    "Models",
    "Every version answers predictions, and an alias says which one callers get.",
    needs("write", button("Import", importModel)),
    needs("write", link("Train a model", "#/train", "button primary")),
  );
  const list = pagedList({
    label: "Models",
    route: "models",
    sort: "-updatedAt",
    filters: [
      { name: "alias", label: "With the alias", hint: "Such as default" },
      { name: "since", label: "Updated since", type: "date" },
    ],
    columns: /** @type {import("../ui/table.js").Column<Api.Listed["models"]>[]} */ ([
      ["Name", ({ model, aliases, latest }) => versionLink(model, aliases.default ?? latest, model), "", "name"],
      ["Aliases", aliasBadges, "wrap"],
      ["Versions", ({ versions }) => number(versions), "num", "-versions"],
      ["Latest", ({ model, latest }) => versionLink(model, latest), "num"],
      ["Updated", ({ updatedAt }) => time(updatedAt), "num", "-updatedAt"],
    ]),
    empty: empty("No models yet", "Train one on a dataset, or import one that was trained elsewhere."),
    signal,
  });
  return [header, list.view];
}
