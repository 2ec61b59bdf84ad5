// The form of a transform job: steps that make a new dataset, a saved pipeline or both.

import { countOf } from "../api/lists.js";
import { chosenDataset } from "../requests/chosen-dataset.js";
import { boundFields } from "../requests/fields.js";
import { jobForm } from "../requests/job-form.js";
import { OUTPUT_OPTIONS } from "../requests/specs.js";
import { requestOf } from "../requests/state.js";
import { div } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { card, empty, fold, link, pageHeader } from "../ui/parts.js";
import { stepEditor } from "./editor.js";
import { DATASET, OUTPUT, PIPELINE, RUNNING, SAVE, TRANSFORM_FIELDS, withoutEmptySteps } from "./fields.js";

/**
 * @param {import("../requests/job-form.js").Source} source
 * @param {AbortSignal} signal
 */
export async function preparePage(source, signal) {
  const { state } = source;
  const header = pageHeader(
    "Prepare a dataset",
    source.about ?? "Try steps on its rows. Then write the result as a new dataset, or save the steps for training.",
    link("Saved pipelines", "#/pipelines", "button"),
  );
  const dataset = await chosenDataset(source, () => editor.refresh(0), signal);
  if (!state.values.dataset && !(await countOf("datasets", signal))) {
    const next = link("Add a dataset", "#/datasets", "button primary");
    return [header, empty("Nothing to prepare yet", "Steps work on the rows of a dataset.", next)];
  }
  const editor = stepEditor({
    steps: (state.values.steps ??= []),
    input: () => ({ dataset: dataset.now, pipeline: state.values.pipeline }),
    allowed: ["row", "fitted", "table"],
    onChange: source.save,
    signal,
  });
  const fields = boundFields(state, editor.columns, (key) => {
    source.save();
    requireOutput();
    key === "dataset" ? dataset.follow() : key === "pipeline" && editor.refresh();
  });
  const output = fields.one(OUTPUT);
  const requireOutput = () =>
    output.querySelectorAll("input").forEach((name) => (name.required = !state.values.savePipeline));
  requireOutput();

  const more = fold("More options", fields.group("The files", OUTPUT_OPTIONS), fields.group("The job", RUNNING));
  more.open = fields.anyGiven([...OUTPUT_OPTIONS, ...RUNNING]);
  const sections = [
    card("Data", fields.grid([DATASET, PIPELINE])),
    card("Steps", editor.view, { about: "They run in order. In an expression, ↓ lists the columns and functions." }),
    gives(card("Result", [div("fields", output, fields.one(SAVE)), more]), "/output"),
    fields.kept(),
  ];
  const request = () => withoutEmptySteps({ type: "transform", ...requestOf(TRANSFORM_FIELDS, state) });
  return [header, jobForm(source, sections, request)];
}
