// The change log, in words.

import { path } from "../api/http.js";
import { aliasLink, describeRoute } from "../models/route.js";
import { describeRule } from "../retention/report.js";
import { describeTimes } from "../schedules/cron.js";
import { plural, time } from "../ui/format.js";
import { pagedList } from "../ui/list.js";
import { jobLink } from "../ui/navigation.js";
import { empty, link, pageHeader } from "../ui/parts.js";

/** @type {import("../ui/fields.js").Options} */
const KINDS = [
  ["dataset", "Datasets"],
  ["pipeline", "Pipelines"],
  ["version", "Versions"],
  ["alias", "Aliases"],
  ["baseline", "Baselines"],
  ["log,labels", "Logs and labels"],
  ["job", "Jobs"],
  ["schedule", "Schedules"],
  ["retention,changes", "Retention"],
  ["cluster", "The pool"],
  [
    ["dataset", "pipeline", "version", "alias", "baseline", "log", "job", "schedule"]
      .map((kind) => `${kind}.deleted`)
      .join(),
    "All deletions",
  ],
];

/** @type {Record<string, string>} */
const ACTIONS = {
  "job.prioritized": "Priority changed",
  "changes.deleted": "Old changes removed",
  "cluster.resized": "Pool resized",
};

/** @param {Api.Change} change */
const actionOf = ({ action }) =>
  ACTIONS[action] ?? action.replace(".", " ").replace(/^./, (first) => first.toUpperCase());

/**
 * What has been deleted has no page to link to.
 * @param {Api.Change} change
 */
function subjectOf({ action, name, details: { version, alias } }) {
  const [kind, verb] = action.split(".");
  const reference = [name, alias ?? version].filter(Boolean).join("@");
  if (verb === "deleted" && kind !== "baseline" && kind !== "log") {
    return kind === "job" ? `Job ${name}` : reference;
  }
  switch (kind) {
    case "job":
      return jobLink(name);
    case "alias":
      return aliasLink(name, alias ?? "");
    case "log":
    case "labels":
      return link(reference, path`#/logs/${reference}`);
    case "version":
    case "baseline":
      return link(reference, path`#/models/${reference}`);
    case "retention":
      return link("The rule", "#/retention");
    case "cluster":
      return link("The pool", "#/pool");
    default:
      return link(reference, path`#/${kind ?? ""}s/${reference}`);
  }
}

/** @param {Api.Change} change */
function detailsOf({
  details: { to, type, priority, dataset, uri, labels, workers, cron, timeZone = "UTC", settings, rule },
}) {
  if (settings) {
    const share = settings.percent ? `${settings.percent}% of the requests` : "Paused";
    return `${share}, kept for ${plural(settings.retentionDays, "day")}`;
  }
  return [
    to && describeRoute(to),
    type,
    priority !== undefined && `To ${priority}`,
    dataset && `From ${dataset}`,
    uri && `To ${uri}`,
    labels !== undefined && plural(labels, "label"),
    workers !== undefined && `To ${plural(workers, "worker")}`,
    cron && describeTimes({ cron, timeZone }),
    rule && (describeRule(rule).join(" ") || "Nothing is removed"),
  ];
}

/** @param {AbortSignal} signal */
export function changesPage(signal) {
  const list = pagedList({
    label: "Changes",
    route: "changes",
    sort: "-at",
    search: "Action, name or caller",
    filters: [
      { name: "action", label: "Of", options: KINDS },
      { name: "name", label: "Name", hint: "Its whole name" },
      { name: "caller", label: "Caller", hint: "Such as key ci" },
      { name: "since", label: "Since", type: "date" },
      { name: "until", label: "Before", type: "date" },
    ],
    columns: /** @type {import("../ui/table.js").Column<Api.Change>[]} */ ([
      ["When", ({ at }) => time(at), "", "-at"],
      ["Change", actionOf],
      ["Of", subjectOf],
      ["Details", detailsOf, "sentence"],
      ["By", ({ caller, job }) => [caller, job && [", in ", jobLink(job)]]],
    ]),
    empty: empty("No changes yet", "Each upload, job, new version and move of an alias is recorded here."),
    signal,
  });
  return [pageHeader("Changes", "Who changed what. Reads and predictions are not recorded."), list.view];
}
