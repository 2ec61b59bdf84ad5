// The versions of a comparison, and what the rest of its form takes from them.

import { versionPicker } from "../models/version-picker.js";
import { div, h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { field } from "../ui/fields.js";

const MOST_VERSIONS = 8;
const USUAL_CURVES = 4;

/**
 * A field for each version. Another appears when the last is filled in.
 * @param {string[]} references
 * @param {AbortSignal} signal
 * @param {() => void} onChange
 */
export function versionFields(references, signal, onChange) {
  const pickers = Array.from({ length: MOST_VERSIONS }, (_, i) =>
    versionPicker({ value: references[i], required: i === 0, signal }, onChange),
  );
  const hints = ["The others are measured against this one", "Leave it empty to judge one alone"];
  const fields = pickers.map(({ control }, i) => field(`Version ${"ABCDEFGH"[i]}`, control, hints[i]));
  const filled = () => pickers.map(({ control }) => control).filter(({ value }) => value.trim());

  function arrange() {
    const last = pickers.findLastIndex(({ control }) => control.value);
    fields.forEach((view, i) => (view.hidden = i > Math.max(1, last + 1) && !view.contains(document.activeElement)));
    pickers.forEach(({ control }) => gives(control));
    filled().forEach((control, i) => gives(control, `/models/${i}`));
  }

  const view = gives(h("fieldset", { ariaLabel: "Versions" }, div("fields", fields)), "/models");
  view.addEventListener("input", arrange);
  arrange();
  return {
    view,
    read: () => filled().map(({ value }) => value.trim()),
    models: () => pickers.flatMap(({ model }) => model() ?? []),
    settled: () => Promise.all(pickers.map(({ settled }) => settled())),
  };
}

/**
 * Every version's features, the most important first, of which the first few are ticked.
 * @param {Api.Model[]} models
 */
export function featureItems(models) {
  /** @type {Map<string, {name: string, gain: number}>} */
  const features = new Map();
  for (const model of models) {
    const gains = new Map(model.provenance.training?.importance?.map(({ feature, gain }) => [feature, gain]));
    for (const { name } of model.features) {
      const known = features.get(name.toLowerCase());
      features.set(name.toLowerCase(), { name, gain: Math.max(known?.gain ?? 0, gains.get(name) ?? 0) });
    }
  }
  const ranked = [...features.values()].sort((a, b) => b.gain - a.gain);
  return ranked.map(({ name }, i) => ({ name, checked: i < USUAL_CURVES }));
}

/** @param {Api.Model[]} models */
export function furtherMetrics([first]) {
  if (!first) {
    return [];
  }
  if (first.outputs > 1) {
    return ["merror"];
  }
  return first.classes || first.objective.startsWith("binary")
    ? ["error", "rmse"]
    : ["rmsle", "mape", "mphe", "poisson-nloglik", "gamma-nloglik", "gamma-deviance", "tweedie-nloglik@1.5"];
}

/**
 * The name of a dataset that some version's training kept apart.
 * @param {Api.Model[]} models
 */
export const heldOutOf = (models) =>
  models
    .map(({ provenance }) => provenance.training?.request)
    .map((request) => request?.test?.dataset ?? request?.validation?.output?.dataset ?? request?.validation?.dataset)
    .find(Boolean);
