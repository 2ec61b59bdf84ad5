// An alias's prediction log: its counts, its real accuracy and its rows.

import { can } from "../api/caller.js";
import { get, path, send } from "../api/http.js";
import { aliasLink, aliasRoute, describeRoute, logAddress } from "../models/route.js";
import { div, fill, h } from "../ui/dom.js";
import { number, plural } from "../ui/format.js";
import { load, messageOf, poll } from "../ui/live.js";
import { go } from "../ui/navigation.js";
import { badge, button, card, figures, notice, pageHeader, tabs, warnings } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { accuracyTab } from "./accuracy.js";
import { sendLabels, takesFile } from "./labels.js";
import { rowsTab } from "./rows.js";
import { changeLog, deleteLog, logRoute, pauseLog, resumeLog, startForm } from "./settings.js";

/** @param {Api.PredictionLog} log */
const troubles = ({ lastError, droppedRows, id, rows, labels, labelledRows, pendingRows }) => [
  lastError && notice("bad", `The log could not be brought up to date. ${lastError}`),
  warnings(
    [
      droppedRows > 0 &&
        `${plural(droppedRows, "row")} could not be logged, since storage was away or too slow for the traffic.`,
      !id && "The log has no id column, so labels reach only the rows of requests that name their own ids.",
      rows > 0 &&
        labels > 0 &&
        !labelledRows &&
        !pendingRows &&
        "No label has found its row. Check that the ids are written as in the requests: 7 is not 7.0.",
    ].filter((text) => typeof text === "string"),
  ),
];

/** @param {Api.PredictionLog} log */
const counts = (log) =>
  figures([
    ["Rows", number(log.rows)],
    ["Labelled rows", number(log.labelledRows)],
    ["Labels", number(log.labels)],
    ["Rows waiting", number(log.pendingRows)],
    ["Labels waiting", number(log.pendingLabels)],
    ["Rows dropped", number(log.droppedRows)],
  ]);

/** @param {Api.PredictionLog} log */
const settingsOf = ({ percent, retentionDays, id, label }) =>
  `${percent ? `It logs ${percent}% of the requests` : "It is paused"}, and keeps rows for ${plural(retentionDays, "day")}. ${id ? `Its id column is “${id}”, and its label column “${label}”.` : ""}`;

/**
 * @param {Api.RoutedAlias} alias
 * @param {string | undefined} tab
 * @param {string[]} cautions
 * @param {AbortSignal} signal
 * @param {() => unknown} deleted
 */
async function startedLog(alias, tab, cautions, signal, deleted) {
  const news = h("div", { className: "stack", role: "status" }, warnings(cautions));
  /** @type {() => Promise<void>} */
  let refreshTab = async () => {};
  /** @type {(files?: FileList) => unknown} */
  let labelsForm = () => {};
  /** @type {() => Promise<Api.PredictionLog>} */
  const read = () => get(logRoute(alias), signal);

  const header = await poll(signal, 3, read, (log, refresh) => {
    async function update(outcome = "The log is up to date.") {
      fill(news, notice("busy", "Bringing the log up to date…"));
      try {
        await send("POST", `${logRoute(alias)}/flush`, undefined, signal);
        await Promise.all([refresh(), refreshTab()]);
        fill(news, notice("good", outcome));
      } catch (error) {
        fill(news, notice("bad", messageOf(error)));
      }
    }
    /** @param {Api.PredictionLog} saved */
    const changed = (saved) => (fill(news, warnings(saved.warnings ?? [])), refresh());
    labelsForm = (files) => sendLabels(log, (labels) => update(`Stored ${plural(labels, "label")}.`), files);
    /** @type {(role: Role, text: string, action: () => unknown, className?: string) => Child} */
    const action = (role, text, action, className) => needs(role, button(text, action, className));
    return [
      pageHeader(
        [`Log of ${alias.model}@${alias.alias} `, log.percent ? badge("logging", "good") : badge("paused", "warn")],
        [settingsOf(log), " The alias is ", aliasLink(alias.model, alias.alias), "."],
        action("admin", "Delete", () => deleteLog(alias, log, deleted), "bad"),
        log.percent
          ? action("write", "Pause", () => pauseLog(alias, log, changed))
          : action("write", "Resume", () => resumeLog(log, changed)),
        action("write", "Change", () => changeLog(log, changed)),
        action("write", "Update now", () => update()),
        action("write", "Send labels", () => labelsForm(), "primary"),
      ),
      troubles(log),
      counts(log),
    ];
  });
  const parts = {
    Accuracy: () => load(() => accuracyTab(alias, signal, (refresh) => (refreshTab = refresh))),
    Rows: () => load(() => rowsTab(alias.log ?? "", signal, (refresh) => (refreshTab = refresh))),
  };
  const page = div("stack", header, news, tabs(logAddress(alias), parts, tab));
  return can("write") ? takesFile(page, (files) => labelsForm(files)) : page;
}

/**
 * @param {string} reference as `fare@default`
 * @param {string | undefined} tab
 * @param {AbortSignal} signal
 */
export async function logPage(reference, tab, signal) {
  const [model = "", name = "default"] = reference.split("@");
  /** @type {Api.RoutedAlias} */
  const alias = await get(aliasRoute({ model, alias: name }), signal);
  const again = () => go(logAddress(alias));
  if (alias.log) {
    return startedLog(alias, tab, [], signal, again);
  }
  /** @type {Api.Model} */
  const { provenance } = await get(path`models/${model}@${alias.version}`, signal);
  const label = provenance.training?.request.label;
  const page = div("stack");
  /** @param {Api.PredictionLog} log */
  const started = (log) =>
    fill(
      page,
      load(() => startedLog({ ...alias, log: log.dataset }, tab, log.warnings ?? [], signal, again)),
    );
  fill(page, [
    pageHeader(`Log of ${model}@${name}`, [
      aliasLink(model, name),
      ` has no log. It points at: ${describeRoute(alias)}.`,
    ]),
    card("Start a prediction log", startForm(alias, typeof label === "string" ? label : "label", started), {
      about:
        "It keeps each request and its answer. Send the true outcomes later, and you see each version's real accuracy. Whoever may read datasets can read the log.",
    }),
  ]);
  return page;
}
