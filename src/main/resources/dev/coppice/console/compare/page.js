// The form of an evaluate job: some versions, measured on one dataset.

import { countOf, entryNamed } from "../api/lists.js";
import { checklist, stateOf } from "../jobs/checklist.js";
import { defaultsChanged, earlierNote, earlierRequest, labelField, runFields } from "../jobs/model-job.js";
import { submitJob } from "../jobs/submit.js";
import { meaningOf } from "../models/metrics.js";
import { div, fill } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { choice, countInput, field, input, numberOf } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { card, empty, fold, link, notice, pageHeader } from "../ui/parts.js";
import { picker } from "../ui/picker.js";
import { featureItems, furtherMetrics, heldOutOf, versionFields } from "./versions.js";

/**
 * @param {string} pointer
 * @param {number} byDefault
 * @param {number | undefined} earlier
 */
const count = (pointer, byDefault, earlier) =>
  gives(Object.assign(countInput(byDefault), { value: String(earlier ?? "") }), pointer);

/** @param {Api.ModelJobRequest | undefined} earlier */
function lists(earlier) {
  /** @param {string[] | undefined} names */
  const chosen = (names) => earlier && (names ?? []);
  return {
    curves: checklist("Partial dependence", {
      pointer: "/partialDependence",
      hint: "Each feature that you tick gets a curve of how the predictions follow it.",
      none: "Choose a version to see its features.",
      chosen: chosen(earlier?.partialDependence?.features),
    }),
    segments: checklist("Segments", {
      pointer: "/segments",
      hint: "Each value of these columns is also measured apart. They may have 100 values in all.",
      none: "Choose a dataset with a column of text, whole numbers or booleans.",
      chosen: chosen(earlier?.segments),
    }),
    metrics: checklist("Further metrics", {
      pointer: "/metrics",
      hint: "The usual ones are always measured.",
      none: "Choose a version to see which apply.",
      chosen: chosen(earlier?.metrics),
    }),
  };
}

/**
 * The address may give `models`, with commas between them, and `dataset`; or a job to start `from`.
 * @param {Visit} visit
 */
export async function comparePage(visit) {
  const { query, signal } = visit;
  const earlier = await earlierRequest(visit, "evaluate");
  const header = pageHeader(
    "Compare",
    "Measure versions on the same rows, and see which is better and how sure that is.",
  );
  if (!earlier && !(await countOf("models", signal))) {
    const next = link("Train a model", "#/train", "button primary");
    return [header, empty("Nothing to compare yet", "Each training makes a version of a model.", next)];
  }
  const { curves, segments, metrics } = lists(earlier);
  const versions = versionFields(earlier?.models ?? query.get("models")?.split(",") ?? [], signal, onVersions);
  const label = labelField("The versions' own", earlier?.label);
  const dataset = picker("datasets", { value: earlier?.dataset ?? query.get("dataset") ?? "", onPick: onDataset });
  const shap = gives(input({ type: "checkbox", checked: !earlier || !!earlier.shap }), "/shap");
  const shapRows = count("/shap/rows", 500, earlier?.shap?.rows);
  const curveRows = count("/partialDependence/rows", 1000, earlier?.partialDependence?.rows);
  const points = count("/partialDependence/points", 20, earlier?.partialDependence?.points);
  const run = runFields(earlier);
  const kept = { tags: earlier?.tags, priority: earlier?.priority, after: earlier?.after };
  const caution = div("stack");

  function showChange() {
    const names = versions
      .models()
      .filter(({ provenance }) => provenance.training?.request.dataset === dataset.value.trim())
      .map(({ model, version }) => `${model}@${version}`);
    const text = `${names.join(" and ")} trained on a dataset of this name. Rows that a version has seen flatter it, so prefer others.`;
    fill(caution, names.length > 0 && notice("warn", text));
    defaultsChanged(caution);
  }

  /** @param {Api.Dataset | undefined} picked */
  function onDataset(picked) {
    const columns = picked?.columns ?? [];
    label.offer(columns);
    segments.offer(columns.filter(({ type }) => ["string", "integer", "boolean"].includes(type)));
    showChange();
  }

  async function onVersions() {
    const models = versions.models();
    curves.offer(featureItems(models));
    metrics.offer(furtherMetrics(models).map((name) => ({ name, hint: meaningOf(name)?.line })));
    showChange();
    const heldOut = heldOutOf(models);
    const untouched = () => !dataset.value && document.activeElement !== dataset;
    if (heldOut && untouched() && (await entryNamed("datasets", heldOut).catch(() => {})) && untouched()) {
      dataset.value = heldOut;
      dataset.dispatchEvent(new Event("input"));
    }
  }

  function read() {
    const features = curves.value();
    return {
      type: "evaluate",
      dataset: dataset.value.trim(),
      models: versions.read(),
      label: label.value(),
      metrics: metrics.value(),
      segments: segments.value(),
      partialDependence: features && { features, points: numberOf(points), rows: numberOf(curveRows) },
      shap: shap.checked ? { rows: numberOf(shapRows) } : undefined,
      ...run.read(),
      ...kept,
    };
  }

  const content = [
    card("What to compare", [
      versions.view,
      div(
        "fields",
        field("Dataset", gives(dataset, "/dataset"), "Labelled rows that no version trained on"),
        label.view,
      ),
      caution,
    ]),
    card("What to look at", [
      choice(shap, "SHAP summaries", "Which features move each version's predictions, and which way"),
      curves.view,
      segments.view,
      fold(
        "More options",
        metrics.view,
        div(
          "fields",
          field("Rows to explain", shapRows),
          field("Rows behind a curve", curveRows),
          field("Points on a curve", points),
          run.view,
        ),
      ),
    ]),
  ];
  const submit = () => versions.settled().then(() => submitJob(read()));
  return [
    header,
    earlierNote(visit, kept),
    form(content, "Compare", submit, undefined, {
      draft: `compare ${query}`,
      state: stateOf([curves, segments, metrics]),
      role: "write",
      request: () => ({ route: "jobs", body: read() }),
    }),
  ];
}
