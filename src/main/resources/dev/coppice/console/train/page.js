// The form that trains a model. What is left empty is left out of the request, so the service's defaults hold.

import { getAll } from "../api/http.js";
import { editAndSubmit, submitJob } from "../jobs/submit.js";
import { div, fill } from "../ui/dom.js";
import { field, nameInput, radios, select } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { card, empty, link, pageHeader } from "../ui/parts.js";
import { ALGORITHMS } from "./algorithms.js";
import { columnsSection } from "./columns.js";
import { moreSection } from "./more.js";
import { runSection } from "./run.js";

/**
 * @param {string | undefined} chosen the dataset to start with
 * @param {AbortSignal} signal
 */
export async function trainPage(chosen, signal) {
  /** @type {Api.Dataset[]} */
  const datasets = await getAll("datasets", signal);
  const header = pageHeader(
    "Train a model",
    "The steps that prepare its rows are stored with it, so callers send raw rows.",
  );
  if (!datasets.length) {
    const next = link("Add a dataset", "#/datasets", "button primary");
    return [header, empty("Nothing to train on yet", "A model learns from a dataset.", next)];
  }
  const names = datasets.map(({ name }) => name);
  const dataset = select(names, chosen);
  const model = nameInput();
  const algorithm = radios("Algorithm", ALGORITHMS);
  const columns = columnsSection();
  const more = moreSection(names);
  const run = runSection();
  const settings = div("fields");
  const algorithms = new Map(ALGORITHMS.map(({ value, section }) => [value, section()]));

  function update() {
    const supervised = algorithm.value() !== "kmeans";
    const ofDataset = datasets[dataset.selectedIndex]?.columns ?? [];
    columns.show(ofDataset, supervised);
    run.show(supervised);
    more.show(ofDataset, { supervised, sweep: run.choice.value() === "sweep" });
    fill(settings, algorithms.get(algorithm.value())?.view);
  }

  function request() {
    const own = algorithms.get(algorithm.value())?.read();
    const rest = more.read();
    return run.wrap({
      type: "train",
      dataset: dataset.value,
      model: model.value,
      algorithm: algorithm.value(),
      ...columns.read(),
      ...own,
      ...rest,
      params: { ...own?.params, ...rest.params },
    });
  }

  dataset.onchange = algorithm.view.onchange = run.choice.view.onchange = update;
  update();
  const naming = field("Model", model, "A name in use gets a new version");
  const sections = [
    card("Data", [div("fields", field("Dataset", dataset), columns.label, naming), columns.features]),
    card("Method", [algorithm.view, settings, run.view, more.view]),
  ];
  const asJson = { "Edit as JSON": () => editAndSubmit(request()) };
  return [header, form(sections, "Start", () => submitJob(request()), asJson)];
}
