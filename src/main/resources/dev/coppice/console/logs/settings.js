// The forms that start, change, pause and delete a prediction log.

import { get, send } from "../api/http.js";
import { aliasRoute } from "../models/route.js";
import { openDialog } from "../ui/dialog.js";
import { div, h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { choice, field, input, nameInput, textOf } from "../ui/fields.js";
import { plural, time } from "../ui/format.js";
import { form } from "../ui/form.js";
import { notice } from "../ui/parts.js";
import { askFirst } from "../ui/replace.js";

const DAY = 86_400_000;

/** @typedef {(log: Api.PredictionLog) => unknown} Saved */

/** @param {{model: string, alias: string}} alias */
export const logRoute = (alias) => `${aliasRoute(alias)}/log`;

/**
 * The settings that can change later.
 * @param {Api.PredictionLog} [log]
 */
function changeableFields(log) {
  const figure = { type: "number", required: true, step: "any" };
  const percent = input({ ...figure, min: "0", max: "100", value: `${log?.percent ?? 100}` });
  const days = input({ ...figure, min: "0", max: "36500", value: `${log?.retentionDays ?? 30}` });
  const id = input({ value: log?.id ?? "", required: Boolean(log?.id) });
  const explanations = input({ type: "checkbox", checked: log?.explanations ?? false });
  return {
    fields: [
      field(
        "Id column",
        gives(id, "/id"),
        "A column of each request, such as an order's number. Labels find their rows by it",
      ),
      field("Percent of requests", gives(percent, "/percent"), "Chosen by chance"),
      field("Days to keep", gives(days, "/retentionDays"), "Older rows and labels are deleted"),
    ],
    explanations: choice(explanations, "Log explanations too", "Requests to /explain. No metric counts them"),
    read: () => ({
      percent: percent.valueAsNumber,
      retentionDays: days.valueAsNumber,
      id: textOf(id),
      explanations: explanations.checked,
    }),
  };
}

/**
 * @param {Api.RoutedAlias} alias
 * @param {string} trainedOn the name of the label
 * @param {Saved} done
 */
export function startForm(alias, trainedOn, done) {
  const { fields, explanations, read } = changeableFields();
  const label = gives(input({ value: trainedOn, required: true }), "/label");
  const dataset = gives(nameInput(`${alias.model}-${alias.alias}-log`), "/dataset");
  const body = () => ({ ...read(), label: label.value.trim(), dataset: dataset.value });
  const content = [
    div(
      "fields",
      fields,
      field("Label column", label, "The name for the true outcomes. It cannot change"),
      field("Dataset", dataset, "A new dataset for the rows. It cannot change"),
    ),
    explanations,
  ];
  const start = async () => done(await send("PUT", logRoute(alias), body()));
  return form(
    content,
    "Start the log",
    start,
    {},
    { role: "write", request: () => ({ method: "PUT", route: logRoute(alias), body: body() }) },
  );
}

/**
 * @param {Api.PredictionLog} log
 * @param {Saved} done
 */
export function changeLog(log, done) {
  const { fields, explanations, read } = changeableFields(log);
  /** @param {AbortSignal} closed */
  async function save(closed) {
    const { retentionDays: days } = read();
    /** @type {Api.PredictionLog} */
    const now = await get(logRoute(log), closed);
    if (days > 0 && days < now.retentionDays) {
      await askFirst(
        `Keep rows for ${plural(days, "day")}, in place of ${now.retentionDays}?`,
        `Of the log's ${plural(now.rows, "row")} and ${plural(now.labels, "label")}, those from before ${time(new Date(Date.now() - days * DAY).toISOString())} are deleted for good. Their metrics stay.`,
        "Shorten",
      );
    }
    await done(await send("PUT", logRoute(log), read()));
  }
  return openDialog("Change the log", [div("fields", fields), explanations], "Save", save, {
    role: "write",
    request: () => ({ method: "PUT", route: logRoute(log), body: read() }),
  });
}

/** @param {Api.RoutedAlias} alias */
const ruleCaution = ({ canary }) =>
  canary?.rule?.metric && notice("warn", `The canary's rule will get no more evidence on ${canary.rule.metric}.`);

/**
 * @param {Api.RoutedAlias} alias
 * @param {Api.PredictionLog} log
 * @param {Saved} done
 */
export function pauseLog(alias, log, done) {
  const request = { method: /** @type {const} */ ("PUT"), route: logRoute(log), body: { percent: 0 } };
  const loss = `Requests are not logged until you resume it, and cannot be labelled later. Its rows stay until they are ${plural(log.retentionDays, "day")} old.`;
  const pause = async () => done(await send("PUT", request.route, request.body));
  return openDialog("Pause the log?", [h("p", {}, loss), ruleCaution(alias)], "Pause", pause, {
    request: () => request,
  });
}

/**
 * @param {Api.PredictionLog} log
 * @param {Saved} done
 */
export function resumeLog(log, done) {
  const percent = input({ type: "number", required: true, step: "any", min: "0.0001", max: "100", value: "100" });
  const body = () => ({ percent: percent.valueAsNumber });
  const resume = async () => done(await send("PUT", logRoute(log), body()));
  return openDialog("Resume the log", field("Percent of requests", gives(percent, "/percent")), "Resume", resume, {
    request: () => ({ method: "PUT", route: logRoute(log), body: body() }),
  });
}

/**
 * @param {Api.RoutedAlias} alias
 * @param {Api.PredictionLog} log
 * @param {() => unknown} done
 */
export function deleteLog(alias, log, done) {
  const route = logRoute(log);
  const loss = `Its ${plural(log.rows + log.pendingRows, "row")}, its ${plural(log.labels, "label")}, all its metrics and the dataset ${log.dataset} are lost for good. The alias goes on answering.`;
  const content = [h("p", {}, loss), ruleCaution(alias)];
  return openDialog("Delete the log?", content, "Delete", () => send("DELETE", route).then(done), {
    request: () => ({ method: "DELETE", route }),
  });
}
