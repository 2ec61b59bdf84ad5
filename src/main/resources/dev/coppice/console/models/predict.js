// A form for one row, answered by this very version.

import { path, send } from "../api/http.js";
import { writeJson } from "../api/json.js";
import { hasKey } from "../api/key.js";
import { firstRows } from "../datasets/page.js";
import { div, fill, h } from "../ui/dom.js";
import { field, input } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { value } from "../ui/format.js";
import { card, code, empty, fold } from "../ui/parts.js";
import { datum } from "../ui/table.js";
import { answerCard, explanationCard } from "./answer.js";
import { distancesCard } from "./clusters.js";

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;

/**
 * @param {Api.Model} model
 * @param {Api.Column} column
 * @param {number} index
 */
function inputField({ features }, { name, type }, index) {
  const control = input({ placeholder: "missing" });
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
 * @param {string} route
 * @param {unknown} body
 */
const curl = (route, body) =>
  [
    `curl ${new URL(`api/v1/${route}`, location.href)}`,
    ...(hasKey() ? ['-H "Authorization: Bearer $KEY"'] : []),
    `-d '${writeJson(body).replaceAll("'", String.raw`'\''`)}'`,
  ].join(" \\\n  ");

/**
 * @param {Api.Model} model
 * @param {AbortSignal} signal
 */
export function predictTab(model, signal) {
  const base = path`models/${model.model}@${model.version}`;
  const dataset = model.provenance.training?.request.dataset;
  const fields = model.inputs.map((column, i) => inputField(model, column, i));
  const outcome = div("stack", empty("No prediction yet", "Fill in a row. A field that is left empty is missing."));
  const status = h("div", { className: "unseen", role: "status" });
  let examples = 0;

  async function predict() {
    const body = { rows: [Object.fromEntries(fields.map(({ name, read }) => [name, read()]))] };
    fill(outcome, null);
    const answer = answerCard(model, await send("POST", `${base}/predict`, body));
    answer.view.append(fold("As a request", code(curl(`${base}/predict`, body))));
    fill(outcome, answer.view);
    fill(status, `The prediction is ${answer.text}.`);
    if (model.trees > 0) {
      outcome.append(explanationCard(model, await send("POST", `${base}/explain`, body), answer.output));
    } else if (model.centres) {
      outcome.append(distancesCard(await send("POST", `${base}/predict?output=margin`, body)));
    }
  }

  /** @param {string} name */
  async function takeExample(name) {
    const rows = await firstRows(name, signal);
    const row = rows[examples++ % rows.length];
    fields.forEach(({ name, control }) => (control.value = value(row?.get(name) ?? "")));
    row && entry.requestSubmit();
  }

  const example = dataset ? { "Take a training row": () => takeExample(dataset) } : undefined;
  const entry = form(
    div(
      "fields",
      fields.map(({ view }) => view),
    ),
    "Predict",
    predict,
    example,
  );
  return [div("columns top", card("A row", entry), outcome), status];
}
