// The fields of a canary's rule. They take percentages, where the API has shares.

import { div, fill } from "../ui/dom.js";
import { FieldError, gives } from "../ui/errors.js";
import { choice, field, input, numberInput, numberOf, select, textOf } from "../ui/fields.js";

/** @param {Api.Model} model */
function metricsOf({ classes, objective }) {
  if (objective.startsWith("binary:") || classes?.length === 2) {
    return ["logloss", "accuracy", "auc", "aucpr"];
  }
  return classes ? ["mlogloss", "accuracy", "auc", "aucpr"] : ["rmse", "mae", "rmsle", "mape"];
}

/**
 * @param {HTMLInputElement} control
 * @param {number | undefined} value
 */
const holding = (control, value, scale = 1) =>
  Object.assign(control, { value: value === undefined ? "" : String(Number((value * scale).toPrecision(12))) });

/** @param {HTMLInputElement} control */
const shareOf = (control) => (control.value ? Number((control.valueAsNumber / 100).toPrecision(12)) : undefined);

/**
 * @param {Api.Model} model
 * @param {Api.CanaryRule | undefined} present
 * @param {boolean} logged whether the alias has a log, without which there is no metric
 */
export function ruleFields(model, present, logged) {
  const used = input({ type: "checkbox", checked: Boolean(present) });
  const names = new Set([...metricsOf(model), ...(present?.metric ? [present.metric] : [])]);
  const metric = select([["", "None"], ...names], present?.metric);
  const regression = holding(numberInput(0, { min: "" }), present?.maxRegression);
  const errors = holding(numberInput(1, { max: "100" }), present?.maxErrorIncrease, 100);
  const slowMs = holding(numberInput("None", { min: "0.001" }), present?.slowMs);
  const slow = holding(numberInput(1, { max: "100" }), present?.maxSlowIncrease, 100);
  const confidence = holding(numberInput(95, { min: "80", max: "99.9999" }), present?.confidence, 100);
  const minutes = holding(numberInput(0), present?.promoteAfterMinutes);
  const promote = input({ type: "checkbox", checked: present?.promote ?? true });
  Object.entries({
    metric,
    maxRegression: regression,
    maxErrorIncrease: errors,
    slowMs,
    maxSlowIncrease: slow,
    confidence,
    promoteAfterMinutes: minutes,
  }).forEach(([name, control]) => gives(control, `/canary/rule/${name}`));

  const fields = [
    div(
      "fields",
      field("Metric", metric, logged ? "Of the rows that get labels" : "It needs the alias's log and labels"),
      field("May be worse by", regression, "In the metric's units. With 0, an equal canary waits for good"),
      field("Slow from, in ms", slowMs, "Empty to ignore latency"),
      field("More slow answers, in %", slow, "Of its answers, above the main version's share"),
      field("More errors, in %", errors, "Of its requests, above the main version's share"),
      field("Confidence, in %", confidence, "More takes longer"),
      field("Least minutes", minutes, "Before a promotion"),
    ),
    choice(promote, "Promote it when it passes", "Otherwise the rule only rolls back"),
  ];
  const shown = div("stack");
  const view = div(
    "stack",
    choice(used, "Let a rule decide", "It rolls the canary back once that is surely worse than the main version"),
    shown,
  );
  function update() {
    regression.disabled = !metric.value;
    slow.disabled = !slowMs.value;
    minutes.disabled = !promote.checked;
  }
  used.onchange = () => fill(shown, used.checked && fields);
  view.oninput = view.onchange = update;
  fill(shown, used.checked && fields);
  update();

  /** @returns {Api.CanaryRule | undefined} */
  function read() {
    if (!used.checked) {
      return undefined;
    }
    if (metric.value && !logged) {
      throw new FieldError(metric, "A metric needs labelled predictions. Start this alias's log first.");
    }
    return {
      metric: textOf(metric),
      maxRegression: metric.value ? numberOf(regression) : undefined,
      maxErrorIncrease: shareOf(errors),
      slowMs: numberOf(slowMs),
      maxSlowIncrease: slowMs.value ? shareOf(slow) : undefined,
      confidence: shareOf(confidence),
      promote: promote.checked ? undefined : false,
      promoteAfterMinutes: promote.checked ? numberOf(minutes) : undefined,
    };
  }
  return { view, read };
}
