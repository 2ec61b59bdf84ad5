// How a version's recent traffic compares with its training rows.

import { get, path } from "../api/http.js";
import { columnChart } from "../charts/bars.js";
import { div, fill } from "../ui/dom.js";
import { field, select } from "../ui/fields.js";
import { number, percent } from "../ui/format.js";
import { load, poll } from "../ui/live.js";
import { badge, card, empty, facts, notice } from "../ui/parts.js";
import { datum } from "../ui/table.js";

/** @type {Record<Api.DriftStatus, [text: string, tone: Tone]>} */
const STATES = {
  stable: ["stable", "good"],
  drifted: ["drifted", "warn"],
  tooFewRows: ["too few rows", "busy"],
  noBaseline: ["no baseline", "busy"],
};

/** @param {Api.Shares} shares */
const change = ({ training, recent }) =>
  recent === undefined ? `${percent(training)} in training` : `${percent(training)} → ${percent(recent)}`;

/**
 * @param {Child} title
 * @param {Api.ColumnDrift} column
 */
function columnCard(title, { name, status, psi, threshold, missing, unseen, bins: all }) {
  const bins = all.filter(({ training, recent }) => training || recent);
  const chart = columnChart({
    label: `Shares of ${name}`,
    of: "Bin",
    names: bins.map(({ label }) => label),
    size: { title: "Share of rows", kind: "share" },
    series: [
      { name: "Training", values: bins.map(({ training }) => training) },
      { name: "Recent", values: bins.map(({ recent }) => recent) },
    ],
    height: 200,
  });
  return card(
    title,
    [
      chart,
      facts([
        ["PSI", psi !== undefined && `${psi.toFixed(3)}, flagged from ${number(threshold, 2)}`],
        ["Missing", change(missing)],
        ["Unseen", unseen && change(unseen)],
      ]),
    ],
    { actions: badge(...STATES[status]) },
  );
}

/** @param {Api.Drift} drift */
function report({ status, detail, features, prediction }) {
  if (status === "noBaseline") {
    return empty("Nothing to compare with", detail);
  }
  // Those that have drifted come first. The others keep their order, so that the cards stay put as figures change.
  const ordered = features.toSorted((a, b) => Number(b.status === "drifted") - Number(a.status === "drifted"));
  return [
    notice(STATES[status][1], detail),
    div(
      "tiles",
      ordered.map((feature) => columnCard(datum(feature.name), feature)),
      prediction && columnCard("The prediction", prediction),
    ),
  ];
}

/**
 * @param {Api.Model} model
 * @param {AbortSignal} signal
 */
export function driftTab({ model, version }, signal) {
  const period = select([
    ["hour", "The last hour"],
    ["day", "The last day"],
    ["week", "The last week"],
  ]);
  const part = div("stack");
  let shown = new AbortController();
  function show() {
    shown.abort();
    shown = new AbortController();
    const either = AbortSignal.any([signal, shown.signal]);
    /** @type {() => Promise<Api.Drift>} */
    const read = () => get(path`models/${model}@${version}/drift?window=${period.value}`, either);
    fill(
      part,
      load(() => poll(either, 5, read, report)),
    );
  }
  period.onchange = show;
  show();
  return [div("fields", field("Traffic of", period)), part];
}
