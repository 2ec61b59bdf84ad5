// Saves a version as a file, for another Coppice or for another runtime.

import { download } from "../api/download.js";
import { ApiError } from "../api/error.js";
import { path, withQuery } from "../api/http.js";
import { openDialog } from "../ui/dialog.js";
import { div, fill } from "../ui/dom.js";
import { FieldError } from "../ui/errors.js";
import { choice, input, radios } from "../ui/fields.js";
import { code, fold } from "../ui/parts.js";
import { asCurl, asPython, pythonCall } from "../ui/request-text.js";

const AS_IMPORTED = "imported";
const ENDINGS = new Map([
  ["onnx", "onnx"],
  ["xgboost", "ubj"],
  ["lightgbm", "txt"],
  ["catboost", "json"],
]);

/** @param {Api.Model} model */
function formats({ trees, provenance }) {
  const library = ["LightGBM", "CatBoost", "ONNX"].find((name) => provenance.library === name) ?? "XGBoost";
  const own =
    library === "ONNX"
      ? { value: AS_IMPORTED, text: "As imported", hint: "The ONNX file as it came" }
      : { value: library.toLowerCase(), text: library, hint: "The library's own file, which takes features" };
  return [
    { value: "bundle", text: "Bundle", hint: "All of it, to import into another Coppice" },
    { value: "onnx", text: "ONNX", hint: "One file for ONNX Runtime" },
    { value: "mlflow", text: "MLflow", hint: "A zipped model folder that takes a DataFrame" },
    ...(trees ? [{ value: "triton", text: "Triton", hint: "A zipped model repository" }] : []),
    ...(trees ? [own] : []),
  ];
}

/** @param {Api.Model} model */
export function exportVersion(model) {
  const reference = `${model.model}@${model.version}`;
  const format = radios("Format", formats(model));
  const steps = input({ type: "checkbox", checked: true });
  const stepsField = choice(
    steps,
    "With its steps",
    "It then takes the raw columns. Without them, you make the features",
  );
  const script = div("stack");

  /** @returns {ShownRequest & {saveAs: string}} */
  function request() {
    const pipeline = stepsField.hidden ? undefined : steps.checked;
    const chosen = format.value() === AS_IMPORTED ? "onnx" : format.value();
    const saveAs = `${model.model}-${model.version}.${ENDINGS.get(chosen) ?? "zip"}`;
    return {
      method: "GET",
      route: withQuery(path`models/${reference}/export`, { format: chosen, pipeline }),
      saveAs,
      python: pythonCall(`${pythonCall("client.model", [reference])}.export`, [saveAs, chosen], { pipeline }),
    };
  }

  function show() {
    stepsField.hidden = !["onnx", "triton", "mlflow"].includes(format.value());
    fill(script, [code(`${asCurl(request())} \\\n  -o ${request().saveAs}`), code(asPython(request()))]);
  }

  async function save() {
    try {
      await download(request().route, "*/*", request().saveAs);
    } catch (error) {
      throw error instanceof ApiError && error.status < 500 ? new FieldError(format.view, error.message) : error;
    }
  }

  format.view.onchange = steps.onchange = show;
  show();
  return openDialog(
    `Export ${reference}`,
    [format.view, stepsField, fold("As curl or Python", script)],
    "Download",
    save,
  );
}
