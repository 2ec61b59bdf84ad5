// A form for one row, answered by this very version.

import { path, send } from "../api/http.js";
import { parseJson, writeJson } from "../api/json.js";
import { div, fill, h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { field, input } from "../ui/fields.js";
import { draftChanged } from "../ui/form-draft.js";
import { form } from "../ui/form.js";
import { value } from "../ui/format.js";
import { datasetLink } from "../ui/navigation.js";
import { card, empty } from "../ui/parts.js";
import { askFirst } from "../ui/replace.js";
import { pythonCall } from "../ui/request-text.js";
import { datum } from "../ui/table.js";
import { answerCard, explanationCard } from "./answer.js";
import { distancesCard } from "./clusters.js";
import { exampleRows } from "./example-rows.js";

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;

/**
 * @param {Api.Model} model
 * @param {Api.Column} column
 * @param {number} index
 */
function inputField({ features }, { name, type }, index) {
  const control = gives(
    input({ placeholder: "missing" }),
    `/rows/0/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`,
  );
  const known = type === "boolean" ? ["true", "false"] : features.find((feature) => feature.name === name)?.categories;
  const options = known?.slice(0, 1000).map((text) => h("option", { value: text }));
  const view = field([datum(name), h("small", {}, ` ${type}`)], control);
  if (options) {
    view.append(h("datalist", { id: `known-${index}` }, options));
    control.setAttribute("list", `known-${index}`);
  }
  /** A number goes digit for digit, and the service judges whatever else was typed. */
  function read() {
    const text = type === "string" ? control.value : control.value.trim();
    return (type === "integer" || type === "double") && JSON_NUMBER.test(text) ? JSON.rawJSON(text) : text || null;
  }
  return { name, control, view, read };
}

/**
 * The form starts from the first row of the version's dataset, and predicts only when asked: that counts as traffic.
 * @param {Api.Model} model
 * @param {AbortSignal} signal
 */
export async function predictTab(model, signal) {
  const reference = `${model.model}@${model.version}`;
  const base = path`models/${reference}`;
  const { dataset = "", label } = model.provenance.training?.request ?? {};
  const { rows, lack } = await exampleRows(model, signal);
  const fields = model.inputs.map((column, i) => inputField(model, column, i));
  const none = empty("No prediction yet", "Change any field, and predict. An empty field is missing.");
  const outcome = div("stack", none);
  const status = h("div", { className: "unseen", role: "status" });
  const source = div("about", lack);
  const typed = () => writeJson(fields.map(({ control }) => control.value));
  let index = 0;
  let asTaken = "";

  function showSource() {
    const truth = label === undefined ? undefined : rows[index]?.get(label.toLowerCase());
    const row = [`row ${index + 1} of `, datasetLink(dataset)];
    const known = truth !== undefined && [", in which ", datum(label), " is ", datum(truth)];
    fill(source, lack ?? (typed() === asTaken ? ["This is ", row, known, "."] : ["Changed from ", row, "."]));
  }

  /** @param {number} wanted */
  function take(wanted) {
    index = (wanted + rows.length) % rows.length || 0;
    fields.forEach(({ name, control }) => (control.value = value(rows[index]?.get(name.toLowerCase()) ?? "")));
    asTaken = typed();
    showSource();
  }

  /** @param {number} by */
  async function step(by) {
    if (typed() !== asTaken) {
      await askFirst("Take another row?", "The values that you changed in this one are lost.", "Take it");
    }
    take(index + by);
    draftChanged(source);
    source.closest("form")?.requestSubmit();
  }

  const read = () => ({ rows: [Object.fromEntries(fields.map(({ name, read }) => [name, read()]))] });

  async function predict() {
    const body = read();
    fill(outcome, none);
    const answer = answerCard(model, await send("POST", `${base}/predict`, body));
    fill(outcome, answer.view);
    fill(status, `The prediction is ${answer.text}.`);
    if (model.explainable) {
      outcome.append(explanationCard(model, await send("POST", `${base}/explain`, body), answer.output));
    } else if (model.centres) {
      outcome.append(distancesCard(await send("POST", `${base}/predict?output=margin`, body)));
    }
  }

  function request() {
    const call = `result = ${pythonCall("client.model", [reference])}.predict`;
    return { route: `${base}/predict`, body: read(), python: pythonCall(call, [parseJson(writeJson(read().rows))]) };
  }

  take(0);
  const steps = rows.length > 1 ? { "Previous row": () => step(-1), "Next row": () => step(1) } : undefined;
  const controls = div(
    "fields",
    fields.map(({ view }) => view),
  );
  controls.addEventListener("input", showSource);
  const state = { read: () => index, restore: take };
  const options = { draft: `predict ${reference}`, keep: true, state, request };
  const entry = form([source, controls], "Predict", predict, steps, options);
  return [div("columns top", card("A row", entry), outcome), status];
}
