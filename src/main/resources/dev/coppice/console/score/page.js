// The form of a score job: predictions for every row of a dataset or a file.

import { path } from "../api/http.js";
import { countOf, entryNamed } from "../api/lists.js";
import { checklist } from "../jobs/checklist.js";
import { defaultsChanged, earlierNote, earlierRequest, labelField, runFields } from "../jobs/model-job.js";
import { submitJob } from "../jobs/submit.js";
import { versionPicker } from "../models/version-picker.js";
import { div, fill } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { countInput, field, input, nameInput, numberOf, radios, select, textOf } from "../ui/fields.js";
import { draftChanged } from "../ui/form-draft.js";
import { form } from "../ui/form.js";
import { card, empty, fold, link, pageHeader, warnings } from "../ui/parts.js";
import { picker } from "../ui/picker.js";
import { askBeforeReplacingDataset } from "../ui/replace.js";
import { fileDrop } from "./file-drop.js";

const USUAL_REASONS = 3;

/** The names that a score job may write itself, and so cannot keep. */
const WRITTEN = /^(prediction(_.*)?|reason_\d.*|shap_.*|bias(_\d+)?)$/i;

/** @param {Api.ModelJobRequest | undefined} earlier */
function reasonFields(earlier) {
  const explain = earlier ? earlier.explain : {};
  const kind = radios(
    "Reasons",
    [
      { value: "none", text: "No reasons", hint: "Predictions alone, which is the quickest" },
      { value: "top", text: "The strongest", hint: "Each row's main features, with their SHAP values" },
      { value: "all", text: "Every feature", hint: "A column of SHAP values for each" },
    ],
    explain === true ? "all" : explain ? "top" : "none",
  );
  const top = gives(countInput(USUAL_REASONS), "/explain/top");
  top.value = String((typeof explain === "object" && "top" in explain && explain.top) || "");
  const howMany = div("fields", field("Reasons for a row", top));
  const show = () => (howMany.hidden = kind.value() !== "top");
  kind.view.onchange = show;
  show();
  return {
    view: [gives(kind.view, "/explain"), howMany],
    read: () => ({ all: true, top: { top: numberOf(top) ?? USUAL_REASONS } })[kind.value()],

    /** @param {Api.Model | undefined} model */
    suit(model) {
      ["top", "all"].forEach((option) => kind.allow(option, model?.explainable ?? true));
      show();
    },
  };
}

/** @param {Api.JobOutput | undefined} earlier */
function outputFields(earlier) {
  const name = gives(Object.assign(nameInput(earlier?.dataset), { required: false }), "/output");
  const formats = /** @type {[string, string][]} */ ([
    ["", "Parquet"],
    ["csv", "CSV"],
  ]);
  const format = gives(select(formats, earlier?.format), "/output/format");
  const uri = gives(input({ value: earlier?.uri ?? "", placeholder: "The service's own storage" }), "/output/uri");
  return {
    view: field("Name of the result", name, "It is kept as a dataset, from which you download it"),
    more: [field("Stored as", format, "A download can be either"), field("Stored at the URI", uri)],
    read: () => ({
      ...earlier,
      replace: undefined,
      dataset: textOf(name) ?? name.placeholder,
      format: textOf(format),
      uri: textOf(uri),
    }),

    /** @param {string} dataset */
    suit: (dataset) => (name.placeholder = dataset && `${dataset.slice(0, 120)}-scored`),
  };
}

/**
 * The address may give `model` and `dataset`, or a job to start `from`.
 * @param {Visit} visit
 */
export async function scorePage(visit) {
  const { query, signal } = visit;
  const earlier = await earlierRequest(visit, "score");
  const header = pageHeader("Score", "Predict every row of a dataset or a file, and download the result.");
  if (!earlier && !(await countOf("models", signal))) {
    const next = link("Train a model", "#/train", "button primary");
    return [header, empty("Nothing to score with yet", "Predictions come from a model.", next)];
  }
  const reasons = reasonFields(earlier);
  const output = outputFields(earlier?.output);
  const label = labelField("The model's own, if it is there", earlier?.label);
  const keep = checklist("Columns to keep", {
    pointer: "/keep",
    hint: "These are written beside the predictions.",
    none: "Choose the rows to see their columns.",
    chosen: earlier && (earlier.keep ?? []),
  });
  const reference = earlier?.model ?? query.get("model") ?? "";
  const version = versionPicker({ value: reference, required: true, signal }, () => reasons.suit(version.model()));
  const dataset = picker("datasets", { value: earlier?.dataset ?? query.get("dataset") ?? "", onPick: onDataset });
  const cautions = div("stack");
  const file = fileDrop(signal, ({ name }) => {
    dataset.value = name;
    dataset.dispatchEvent(new Event("input"));
    draftChanged(dataset);
  });
  const run = runFields(earlier);
  const kept = { tags: earlier?.tags, priority: earlier?.priority, after: earlier?.after };

  /** @param {Api.Dataset | undefined} picked */
  function onDataset(picked) {
    const columns = picked?.columns.filter(({ type }) => type !== "unsupported") ?? [];
    keep.offer(columns.map(({ name }) => ({ name, checked: !WRITTEN.test(name) })));
    label.offer(columns);
    output.suit(picked?.name ?? "");
    const inDoubt = picked?.warnings.some((text) => text.includes("no job can use"));
    const correct = link("Correct the reading", path`#/datasets/${picked?.name ?? ""}/reading`, "button");
    fill(cautions, [warnings(picked?.warnings ?? []), inDoubt && div("actions", correct)]);
    defaultsChanged(cautions);
  }

  const read = () => ({
    type: "score",
    dataset: dataset.value.trim(),
    model: version.control.value.trim(),
    keep: keep.value(),
    explain: reasons.read(),
    label: label.value(),
    output: output.read(),
    ...run.read(),
    ...kept,
  });

  async function submit() {
    // The defaults follow the dataset and the version, whose look-ups may still be under way.
    await Promise.all([file.finished(), version.settled()]);
    onDataset(await entryNamed("datasets", dataset.value.trim(), signal));
    const request = read();
    const replace = (await askBeforeReplacingDataset(request.output.dataset)) || undefined;
    await submitJob({ ...request, output: { ...request.output, replace } });
  }

  const content = [
    card("What to score", [
      div(
        "fields",
        field("Model", gives(version.control, "/model"), "A name, or one version, as in fare@3"),
        field("Dataset", gives(dataset, "/dataset"), "The rows to predict"),
      ),
      file.view,
      cautions,
    ]),
    card("What to write", [
      reasons.view,
      keep.view,
      div("fields", output.view),
      fold("More options", div("fields", label.view, output.more, run.view)),
    ]),
  ];
  return [
    header,
    earlierNote(visit, kept),
    form(content, "Score", submit, undefined, {
      draft: `score ${query}`,
      state: keep.state,
      role: "write",
      request: () => ({ route: "jobs", body: read() }),
    }),
  ];
}
