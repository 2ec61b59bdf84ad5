// The form that trains a model. It needs only a dataset and a label.

import { can } from "../api/caller.js";
import { ApiError } from "../api/error.js";
import { path, send } from "../api/http.js";
import { countOf, entryNamed } from "../api/lists.js";
import { stepEditor } from "../prepare/editor.js";
import { DATASET, PIPELINE } from "../prepare/fields.js";
import { afterTyping, liveError } from "../requests/checks.js";
import { chosenDataset } from "../requests/chosen-dataset.js";
import { boundFields } from "../requests/fields.js";
import { jobForm } from "../requests/job-form.js";
import { merged } from "../requests/state.js";
import { div, fill, h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { field, radios, select } from "../ui/fields.js";
import { messageOf } from "../ui/live.js";
import { card, empty, fold, link, notice, pageHeader, warnings } from "../ui/parts.js";
import { featureList } from "./features.js";
import {
  ALGORITHMS,
  boostingPlaceholders,
  hasLabel,
  MODEL,
  MORE,
  ON_MISSING_LABEL,
  RUN_SETTINGS,
  RUNS,
  SETTINGS,
} from "./fields.js";
import { missingLabels, modelOutlook } from "./outlook.js";
import { defaultModel, trainRequest } from "./request.js";

/**
 * Start asks before it replaces a dataset, so that is no fault of the request yet.
 * @param {Doc} request
 */
function forDryRun(request) {
  const replacing = { validation: { output: { replace: true } } };
  const saves = (request.train ?? request).validation?.output?.dataset;
  return merged(request, saves && (request.train ? { train: replacing } : replacing));
}

/**
 * The options that stay are left in place, since the list may be open when a preview brings other columns.
 * @param {HTMLSelectElement} list whose first option is none
 * @param {Api.Column[]} columns
 * @param {string} [chosen] stays on offer, so that the service can say what is wrong with it
 */
function offerColumns(list, columns, chosen) {
  const names = new Set([...columns.map(({ name }) => name), ...(chosen ? [chosen] : [])]);
  const present = [...list.options].slice(1);
  present.filter(({ value }) => !names.delete(value)).forEach((option) => option.remove());
  names.forEach((name) => list.append(h("option", { value: name, selected: name === chosen }, name)));
}

/**
 * @param {import("../requests/job-form.js").Source} source
 * @param {AbortSignal} signal
 */
export async function trainPage(source, signal) {
  const { state } = source;
  const { values } = state;
  const header = pageHeader(
    "Train a model",
    source.about ?? "Choose a dataset and a label. All the rest has a default.",
  );
  const dataset = await chosenDataset(source, () => editor.refresh(0), signal);
  if (!values.dataset && !(await countOf("datasets", signal))) {
    const next = link("Add a dataset", "#/datasets", "button primary");
    return [header, empty("Nothing to train on yet", "A model learns from a dataset.", next)];
  }
  let columns = dataset.now?.columns ?? [];
  let stepsWork = false;
  const check = afterTyping(signal, dryRun);
  const editor = stepEditor({
    steps: (values.steps ??= []),
    input: () => ({ dataset: dataset.now, pipeline: values.pipeline, label: values.label }),
    allowed: ["row", "fitted"],
    quiet: true,
    onChange() {
      source.save();
      stepsWork = false;
      check(Infinity);
    },
    onPreview(after, works) {
      [columns, stepsWork] = [after, works];
      update();
      check(0);
    },
    signal,
  });
  const fields = boundFields(state, editor.columns, (key) => {
    source.save();
    update();
    // An answer that is on its way is of the form as it was.
    check(Infinity);
    if (key === "dataset") {
      dataset.follow();
    } else if (key === "pipeline" || key === "label") {
      editor.refresh();
    } else {
      features.view.ariaBusy = "true";
      check();
    }
  });
  const features = featureList(values, fields.store);
  const label = gives(select([["", "Choose a column"]]), "/label");
  const labelField = field("Label", label, "The column to predict");
  const model = fields.one(MODEL);
  const algorithm = radios("Algorithm", ALGORITHMS, values.algorithm);
  const run = radios("Run", RUNS, values.$run);
  const [outlook, gaps, cautions] = [div("stack"), div("stack"), div("stack")];
  const failure = liveError(() => view);
  const needsLabel = () => hasLabel(values) && !values.label && !values.labels && !values.continueFrom;

  function update() {
    offerColumns(label, columns, values.label);
    label.required = needsLabel();
    labelField.hidden = !hasLabel(values);
    run.allow("tune", hasLabel(values));
    fields.suggest(MODEL.key, defaultModel(values));
    boostingPlaceholders(values).forEach(([key, placeholder]) => fields.suggest(key, placeholder));
    if (needsLabel() || !dataset.now) {
      features.say("Choose a dataset and a label to see which columns will be features.", []);
    } else if (!features.view.querySelector("input")) {
      features.say("Asking the service…", columns);
    }
  }

  /** @param {AbortSignal} turn */
  async function dryRun(turn) {
    const request = trainRequest(state);
    const train = request.train ?? request;
    const ready = !!dataset.now && !needsLabel();
    try {
      const named = await entryNamed("models", train.model, turn);
      fill(outlook, (ready || values.model) && values.$run !== "sweep" && modelOutlook(train, named));
      if (
        !ready ||
        (!stepsWork && !values.continueFrom) ||
        view.querySelector(":is(input, select):invalid:not([hidden] *)")
      ) {
        failure.clear();
        return void (
          ready && features.say("Finish the steps and fields that you began, to see the features.", columns)
        );
      }
      if (!can("write")) {
        return features.say("The service tells the features only to a caller who may train.", columns);
      }
      /** @type {Api.DryRun} */
      const { training } = await send("POST", "jobs/dry-run", forDryRun(request), turn);
      const labelled =
        train.label &&
        stepsWork &&
        (await editor.preview([...values.steps, { dropMissing: { columns: [train.label] } }]).catch(() => undefined));
      if (!turn.aborted) {
        failure.clear();
        training
          ? features.show(training, columns)
          : features.say("They are settled once the jobs before it end.", columns);
        fill(cautions, warnings(training?.warnings ?? []));
        fill(gaps, labelled && missingLabels(labelled, values));
      }
    } catch (error) {
      if (!turn.aborted) {
        fill(gaps, null);
        const inDoubt = messageOf(error).includes("reading is in doubt");
        const role = error instanceof ApiError && error.pointer?.match(/\/(validation|test)\/dataset$/)?.[1];
        const doubted = role ? train[role].dataset : values.dataset;
        const correct = link("Correct the reading", path`#/datasets/${doubted}/reading`, "button");
        const beside = failure.show(error);
        features.say(beside ? "The service would refuse this request. The reason stands at its field." : "", columns);
        fill(
          cautions,
          inDoubt && notice("warn", h("span", {}, "Untick that column, or say how it is to be read."), correct),
        );
      }
    }
  }

  label.onchange = () => {
    fields.store(
      "features",
      values.features?.filter((/** @type {string} */ name) => name !== label.value),
    );
    fill(gaps, null);
    fields.store("label", label.value || undefined);
    features.say("Asking the service…", label.value ? columns : []);
  };
  algorithm.view.onchange = run.view.onchange = () => {
    fields.store("algorithm", algorithm.value());
    fields.store("$run", run.value());
    if (values.$run === "sweep" && !values["$sweep/workerCounts"]) {
      fields.set("$sweep/workerCounts", [1, 2]);
    }
  };
  const more = fold(
    "More options",
    MORE.map((group) => fields.group(...group)),
  );
  more.open = fields.anyGiven(MORE.flatMap(([, specs]) => specs));
  const sections = [
    card("Data", [div("fields", fields.one(DATASET), labelField, model, fields.one(ON_MISSING_LABEL)), gaps, outlook]),
    card("Steps", [fields.grid([PIPELINE]), editor.view], {
      about: "Optional. They are stored with the model, so callers send raw rows.",
    }),
    card("Features", [features.view, failure.view, cautions]),
    card("Method", [
      gives(algorithm.view, "/algorithm"),
      fields.grid(SETTINGS),
      run.view,
      fields.grid(RUN_SETTINGS),
      more,
    ]),
    fields.kept(),
  ];
  const view = jobForm(source, sections, () => trainRequest(state));
  update();
  return [header, view];
}
