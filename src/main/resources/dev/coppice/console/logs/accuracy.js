// Each version's metrics on the labelled rows of a log, over time.

import { get, withQuery } from "../api/http.js";
import { columnChart } from "../charts/bars.js";
import { lineChart } from "../charts/lines.js";
import { meaningOf } from "../models/metrics.js";
import { aliasRoute } from "../models/route.js";
import { div } from "../ui/dom.js";
import { field, select } from "../ui/fields.js";
import { number } from "../ui/format.js";
import { poll } from "../ui/live.js";
import { pageQuery, setPageQuery, versionLink } from "../ui/navigation.js";
import { card, empty } from "../ui/parts.js";
import { table } from "../ui/table.js";

const MOST_PERIODS = 168;

/** Short enough to stand under a bar. */
const moment = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});

/** @type {[string, string][]} */
const SPANS = [
  ["hour", "Hour"],
  ["day", "Day (UTC)"],
  ["move", "Move of the alias"],
];

/** @typedef {{by: string, periods: Api.Period[], moves: Api.Move[]}} Measured */

/** @param {Api.MeasuredVersion} measured */
const nameOf = ({ version, role }) => `Version ${version}${role === "main" ? "" : ` as ${role}`}`;

/**
 * @param {Api.Period} period
 * @param {Api.Move[]} moves
 */
function startOf({ start, move }, moves) {
  const since = start ?? moves.find((known) => known.move === move)?.movedAt;
  return since ? moment.format(new Date(since)) : `Move ${move}`;
}

/**
 * @param {string} metric
 * @param {Measured} measured
 */
function chartOf(metric, { by, periods: newestFirst, moves }) {
  const periods = newestFirst.toReversed();
  const names = [...new Set(periods.flatMap(({ versions }) => versions.map(nameOf)))];
  const label = `Real ${metric}`;
  /** @type {(period: Api.Period, name: string) => Api.MeasuredVersion | undefined} */
  const find = ({ versions }, name) => versions.find((measured) => nameOf(measured) === name);
  // One period makes no line.
  if (by === "move" || periods.length === 1) {
    return columnChart({
      label,
      of: "From",
      names: periods.map((period) => startOf(period, moves)),
      size: { title: metric },
      series: names.map((name) => ({ name, values: periods.map((period) => find(period, name)?.metrics[metric]) })),
    });
  }
  return lineChart({
    label,
    of: "Version",
    x: { title: "Time of the prediction", kind: "time" },
    y: { title: metric },
    more: [{ title: "Labelled rows", kind: "count" }],
    height: 240,
    series: names.map((name) => ({
      name,
      points: periods.map((period) => {
        const found = find(period, name);
        return [Date.parse(period.start ?? ""), found?.metrics[metric] ?? NaN, found?.labelledRows];
      }),
    })),
  });
}

/**
 * @param {string} model
 * @param {Measured} measured
 */
function report(model, measured) {
  const [newest] = measured.periods;
  if (!newest) {
    return empty(
      "No labelled predictions yet",
      "Send the true outcomes with their ids, or drop a file of them on this page. Each version's metrics then show here.",
    );
  }
  const all = measured.periods.flatMap(({ versions }) => versions);
  const metrics = [...new Set(all.flatMap(({ metrics }) => Object.keys(metrics)))];
  /** @type {import("../ui/table.js").Column<Api.MeasuredVersion>[]} */
  const figures = metrics.map((metric) => [metric, ({ metrics }) => number(metrics[metric]), "num"]);
  const latest = table("Latest metrics", newest.versions, [
    ["Version", ({ version }) => versionLink(model, version)],
    ["Role", ({ role }) => role],
    ["Labelled rows", ({ labelledRows }) => number(labelledRows), "num"],
    ...figures,
  ]);
  return [
    card(`The latest ${measured.by} with labels`, latest, {
      about: `From ${startOf(newest, measured.moves)}. A row counts at the time of its prediction.`,
    }),
    metrics.length
      ? div(
          "columns",
          metrics.map((metric) => card(metric, chartOf(metric, measured), { about: meaningOf(metric)?.line })),
        )
      : empty("No metrics", "Rankers, k-means and models of several labels or quantiles have none here."),
    measured.periods.length === MOST_PERIODS && div("about", `The plots show the latest ${MOST_PERIODS} periods.`),
  ];
}

/**
 * @param {{model: string, alias: string}} alias
 * @param {AbortSignal} signal
 * @param {(refresh: () => Promise<void>) => void} onReady is given a way to read the metrics again
 */
export async function accuracyTab(alias, signal, onReady) {
  const span = select(SPANS, pageQuery().get("by") ?? "hour");
  /** @returns {Promise<Measured>} */
  async function read() {
    const by = span.value;
    /** @type {[Api.Page<Api.Period>, Api.Page<Api.Move> | false]} */
    const [periods, history] = await Promise.all([
      get(withQuery(`${aliasRoute(alias)}/metrics`, { by, limit: MOST_PERIODS }), signal),
      by === "move" && get(`${aliasRoute(alias)}/history?limit=1000`, signal),
    ]);
    const labelled = periods.items.filter(({ versions }) => versions.some(({ labelledRows }) => labelledRows));
    return { by, periods: labelled, moves: history ? history.items : [] };
  }
  const plots = await poll(signal, 5, read, (measured, refresh) => {
    onReady(refresh);
    span.onchange = () => {
      setPageQuery({ by: span.value });
      // The next poll says why, if the service is away.
      refresh().catch(() => {});
    };
    return report(alias.model, measured);
  });
  return [div("fields", field("Measure by", span)), plots];
}
