// The form that adds or moves an alias.

import { get, getAll, path, send } from "../api/http.js";
import { openDialog } from "../ui/dialog.js";
import { div, fill, h } from "../ui/dom.js";
import { FieldError, gives } from "../ui/errors.js";
import { choice, field, input, nameInput, radios } from "../ui/fields.js";
import { time } from "../ui/format.js";
import { facts, fold, notice } from "../ui/parts.js";
import { askFirst } from "../ui/replace.js";
import { aliasRoute, describeRoute, trialLoss } from "./route.js";
import { ruleFields } from "./rule-fields.js";
import { versionNumber } from "./version-picker.js";

const TRIALS = [
  { value: "none", text: "None", hint: "One version answers all" },
  { value: "canary", text: "Canary", hint: "It answers a share" },
  { value: "shadow", text: "Shadow", hint: "It gets a silent copy" },
];

/**
 * It reads the alias afresh, since a rule, a job or someone else may have moved it while the form was open.
 * @param {{model: string, alias: string}} target
 * @param {Api.Route} next
 * @param {boolean} adding
 * @param {AbortSignal} signal
 */
async function askBeforeMoving({ model, alias }, next, adding, signal) {
  /** @type {Api.RoutedAlias[]} */
  const aliases = await getAll(path`models/${model}/aliases`, signal);
  const now = aliases.find((other) => other.alias === alias);
  if (now) {
    const loss = trialLoss(now, next);
    await askFirst(
      adding ? `The alias ${alias} exists. Move it?` : `Move the traffic of ${alias}?`,
      [
        h("p", {}, `Callers of ${model}@${alias} get the new route at once.`),
        facts([
          ["Now", describeRoute(now)],
          ["Since", now.movedAt && time(now.movedAt)],
          ["After", describeRoute(next)],
        ]),
        loss && notice("warn", loss),
      ],
      "Move",
    );
  }
}

/**
 * @param {Api.Model} shown the version whose page is open
 * @param {number[]} newest some versions, from the newest
 * @param {Api.RoutedAlias | undefined} present or none, for a new alias
 * @param {(moved: Api.Alias) => unknown} done
 */
export function moveAlias(shown, newest, present, done) {
  const main = (present ?? shown).version;
  const name = nameInput(present?.alias);
  const version = gives(versionNumber(shown.model, main), "/version");
  const trial = radios("A second version", TRIALS, present?.canary ? "canary" : present?.shadow ? "shadow" : "none");
  const other = (present?.canary ?? present?.shadow)?.version ?? newest.find((number) => number !== main);
  const second = gives(versionNumber(shown.model, other), "/canary", "/shadow");
  const percent = gives(
    input({ type: "number", required: true, min: "0", max: "100", step: "any" }),
    "/canary/percent",
  );
  percent.value = String(present?.canary?.percent ?? 10);
  const rule = ruleFields(shown, present?.canary?.rule, Boolean(present?.log));
  const allow = {
    allowNewInputs: gives(input({ type: "checkbox" }), "/allowNewInputs"),
    allowNewOutputs: gives(input({ type: "checkbox" }), "/allowNewOutputs"),
  };
  const settings = div("stack");

  function update() {
    const canary = trial.value() === "canary";
    fill(
      settings,
      trial.value() !== "none" && [
        div(
          "fields",
          field(canary ? "Canary version" : "Shadow version", second),
          canary && field("Percent of requests", percent),
        ),
        canary && rule.view,
      ],
    );
  }

  const target = () => ({ model: shown.model, alias: name.value });
  const read = () => ({
    version: Number(version.value),
    canary:
      trial.value() === "canary"
        ? { version: Number(second.value), percent: percent.valueAsNumber, rule: rule.read() }
        : undefined,
    shadow: trial.value() === "shadow" ? { version: Number(second.value) } : undefined,
    allowNewInputs: allow.allowNewInputs.checked || undefined,
    allowNewOutputs: allow.allowNewOutputs.checked || undefined,
  });

  /** @param {AbortSignal} closed */
  async function save(closed) {
    if (/^(latest|\d+)$/.test(name.value)) {
      throw new FieldError(name, "A number and “latest” stand for versions. Choose another name.");
    }
    if (trial.value() !== "none" && second.value === version.value) {
      throw new FieldError(second, "Choose another version than the main one.");
    }
    for (const control of trial.value() === "none" ? [version] : [version, second]) {
      await get(path`models/${shown.model}@${control.value}`, closed).catch((error) => {
        throw error.status === 404 ? new FieldError(control, `${shown.model} has no version ${control.value}.`) : error;
      });
    }
    const request = read();
    await askBeforeMoving(target(), request, !present, closed);
    const moved = await send("PUT", aliasRoute(target()), request);
    await done(moved);
  }

  trial.view.onchange = update;
  ["canary", "shadow"].forEach((option) => trial.allow(option, newest.length > 1));
  update();
  const fields = [
    present && h("p", {}, `Now: ${describeRoute(present)}.`),
    div("fields", !present && field("Alias", name, "Such as staging"), field("Version", version)),
    trial.view,
    settings,
    fold(
      "If the versions differ",
      choice(allow.allowNewInputs, "Allow new inputs", "Only if callers already send those columns"),
      choice(allow.allowNewOutputs, "Allow new outputs", "Only if callers expect another label or other classes"),
    ),
  ];
  return openDialog(present ? `Move ${present.alias}` : "Add an alias", fields, "Save", save, {
    role: "write",
    request: () => ({ method: "PUT", route: aliasRoute({ ...target(), alias: name.value || "NAME" }), body: read() }),
  });
}
