import { path, send } from "../api/http.js";
import { openDialog } from "../ui/dialog.js";
import { div, fill } from "../ui/dom.js";
import { choice, field, input, nameInput, radios, select } from "../ui/fields.js";

const TRIALS = [
  { value: "none", text: "None", hint: "One version answers all" },
  { value: "canary", text: "Canary", hint: "It answers a share" },
  { value: "shadow", text: "Shadow", hint: "It gets a silent copy" },
];

/**
 * Asks where an alias is to point, and with what canary or shadow.
 * @param {string} model
 * @param {Api.Version[]} versions newest first
 * @param {Api.Alias | undefined} present or none, for a new alias
 * @param {(moved: Api.Alias) => unknown} done
 */
export function moveAlias(model, versions, present, done) {
  const numbers = versions.map(({ version }) => String(version));
  const name = nameInput(present?.alias);
  const version = select(numbers, String(present?.version));
  const trial = radios("A second version", TRIALS, present?.canary ? "canary" : present?.shadow ? "shadow" : "none");
  const second = select(numbers, String((present?.canary ?? present?.shadow)?.version));
  const percent = input({ type: "number", required: true, min: "0", max: "100", step: "any" });
  percent.value = String(present?.canary?.percent ?? 10);
  const newInputs = input({ type: "checkbox" });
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
        choice(newInputs, "Allow it to need new inputs", "Only if callers already send those columns"),
      ],
    );
  }

  trial.view.onchange = update;
  update();
  const fields = [div("fields", !present && field("Alias", name), field("Version", version)), trial.view, settings];
  return openDialog(present ? `Move ${present.alias}` : "Add an alias", fields, "Save", async () => {
    const other = { version: Number(second.value) };
    const request = {
      version: Number(version.value),
      canary: trial.value() === "canary" ? { ...other, percent: percent.valueAsNumber } : undefined,
      shadow: trial.value() === "shadow" ? other : undefined,
      allowNewInputs: (trial.value() !== "none" && newInputs.checked) || undefined,
    };
    await done(await send("PUT", path`models/${model}/aliases/${name.value}`, request));
  });
}
