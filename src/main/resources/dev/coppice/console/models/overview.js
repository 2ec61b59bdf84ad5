// What a version is, and how well it did.

import { writeJson } from "../api/json.js";
import { div } from "../ui/dom.js";
import { bytes, device, number, value } from "../ui/format.js";
import { datasetLink, jobLink } from "../ui/navigation.js";
import { badge, card, code, facts, figures, fold } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";
import { centresCard } from "./clusters.js";
import { findings, headlineFigures } from "./measures.js";
import { coverageOf, quantilesOf } from "./outputs.js";

/** @param {Api.Model} model */
function description(model) {
  const { library, training } = model.provenance;
  return facts([
    ["Aliases", model.aliases.length > 0 && model.aliases.map((alias) => badge(alias, "good"))],
    ["Dataset", training?.request.dataset && datasetLink(training.request.dataset)],
    ["Label", training?.request.label && datum(training.request.label)],
    ["Labels", model.labels && datum(model.labels.join(", "))],
    ["Quantiles", quantilesOf(model).join(", ") || undefined],
    ["Offset", model.offset && datum(model.offset)],
    ["Intervals", model.intervals && `For ${coverageOf(model)} of the labels`],
    ["Positive class", model.positiveClass !== undefined && [datum(model.positiveClass), `, from ${model.threshold}`]],
    ["Made by", training ? [jobLink(training.job), `, with ${library}`] : library],
    ["Objective", model.objective],
    ["Served on", `${device(model.device)}, in ${bytes(model.memoryBytes)}`],
  ]);
}

/** @param {Api.Model} model */
export function overviewTab(model) {
  const { training } = model.provenance;
  const parameters = Object.entries(training?.params ?? {});
  const about = card("About", [
    description(model),
    fold(
      "Inputs",
      table("Inputs", model.inputs, [
        ["Column", ({ name }) => datum(name)],
        ["Type", ({ type }) => type],
      ]),
    ),
    model.steps.length > 0 && fold("Steps", code(writeJson(model.steps, 2))),
    parameters.length > 0 && fold("Parameters", facts(parameters.map(([name, setting]) => [name, value(setting)]))),
  ]);
  return [
    figures([
      ...headlineFigures(training?.metrics ?? {}),
      ["Training rows", training && number(training.rows.train)],
      ["Features", number(model.features.length)],
      ["Trees", model.trees > 0 && number(model.trees)],
    ]),
    training ? findings(training, about) : div("columns", about),
    model.centres && centresCard(model.features, model.centres),
  ];
}
