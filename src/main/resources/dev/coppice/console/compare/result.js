// An evaluate job's result: the verdict, the metrics overall and by segment, and the plots.

import { withQuery } from "../api/http.js";
import { meaningOf, metricCell } from "../models/metrics.js";
import { div, fill, h } from "../ui/dom.js";
import { field, select } from "../ui/fields.js";
import { number, percent, plural } from "../ui/format.js";
import { datasetLink, versionLink } from "../ui/navigation.js";
import { badge, card, link, notice } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";
import { dependenceCards, shapCards } from "./feature-plots.js";
import { calibrationCard, rankingCards, residualCards } from "./fit-plots.js";
import { nameOf, outcomeOf, untestedLeader, verdicts } from "./verdict.js";

/** @type {Partial<Record<import("./verdict.js").Outcome, [text: string, tone?: Tone]>>} */
const BADGES = { better: ["better", "good"], worse: ["worse", "bad"], unclear: ["may be chance"], same: ["same"] };

/** @param {number} figure */
const signed = (figure) => `${figure > 0 ? "+" : ""}${number(figure, 2)}`;

/**
 * @param {Api.ComparedVersion | undefined} version
 * @param {string} metric
 */
function figure(version, metric) {
  const { difference, low, high } = version?.differences?.[metric] ?? {};
  const interval = low === undefined || high === undefined ? "no interval" : `${signed(low)} to ${signed(high)}`;
  const mark = version && BADGES[outcomeOf(version, metric)];
  return [
    mark && [badge(mark[0], mark[1]), " "],
    number(version?.metrics[metric]),
    difference !== undefined && div("about", `${signed(difference)} (${interval})`),
  ];
}

/**
 * @param {Api.EvaluateResult} result
 * @param {string} metric
 */
function verdictOf(result, metric) {
  const { versions, dataset } = result;
  const { leader, text } = untestedLeader(versions, metric) ?? {};
  const models = leader && [leader, ...versions.filter((one) => one !== leader)].map(nameOf).join();
  return [
    verdicts(result, metric).map(({ outcome, claim, reason }) =>
      div(
        `verdict ${outcome === "better" || outcome === "worse" ? "good" : "busy"}`,
        h("strong", {}, claim),
        h("p", {}, reason),
      ),
    ),
    leader &&
      h("p", {}, `${text} `, link(`Compare with ${nameOf(leader)} first`, withQuery("#/compare", { models, dataset }))),
    div(
      "about",
      `${metric}: ${meaningOf(metric)?.line} An interval covers the luck of which rows were drawn, not that of training, and takes the rows to be independent.`,
    ),
  ];
}

/**
 * @param {Api.EvaluateResult} result
 * @param {string} metric
 */
function segmentsCard({ versions, segments }, metric) {
  /** @type {import("../ui/table.js").Column<typeof segments[number]>[]} */
  const columns = versions.map((one, i) => [nameOf(one), (segment) => figure(segment.versions[i], metric), "num"]);
  const rows = table("Segments", segments, [
    ["Segment", ({ column, value }) => [datum(column), ": ", datum(value)]],
    ["Rows", ({ rows }) => number(rows.measured), "num"],
    ...columns,
  ]);
  const about = versions.length > 1 && "Of 20 segments with no true difference, about one is marked better or worse.";
  return card(`Segments, by ${metric}`, rows, { about });
}

/**
 * With more than two classes, the plots are of one at a time.
 * @param {Api.EvaluateResult} result
 */
function plots(result) {
  const classes = result.classes ?? [];
  const chosen = select(classes.map((name, i) => [String(i), name]));
  const view = div("stack");
  function show() {
    const output = classes.length > 2 ? Number(chosen.value) : 0;
    const name = classes[classes.length > 2 ? output : 1];
    const { roc, precision, lift } = rankingCards(result.versions, name);
    fill(view, [
      div("columns", roc, precision, calibrationCard(result), lift, residualCards(result.versions)),
      div("columns", shapCards(result.versions, output, name)),
      div("columns", dependenceCards(result, output, name)),
    ]);
  }
  chosen.onchange = show;
  show();
  return [classes.length > 2 && div("fields", field("Class to plot", chosen)), view];
}

/** @param {Api.EvaluateResult} result */
export function comparison(result) {
  const { dataset, label, rows, versions, segments, confidence } = result;
  const names = [...new Set(versions.flatMap(({ metrics }) => Object.keys(metrics)))];
  const metric = select(names);
  const verdict = h("div", { className: "stack", ariaLive: "polite" });
  const bySegment = div("stack");
  function show() {
    fill(verdict, verdictOf(result, metric.value));
    fill(bySegment, segments.length > 0 && segmentsCard(result, metric.value));
  }
  metric.onchange = show;
  if (names.length) {
    show();
  }
  /** @type {import("../ui/table.js").Column<string>[]} */
  const columns = versions.map((one) => [versionLink(one.model, one.version), (name) => figure(one, name), "num"]);
  const several = versions.length > 1;
  const about = [
    ["Against ", datum(label), ` in ${plural(rows.measured, "row")} of `, datasetLink(dataset), "."],
    several && ` Under a figure is its difference from the first version's, with a ${percent(confidence)} interval.`,
  ];
  const flattered = versions.filter(({ trainedOnDataset }) => trainedOnDataset).map(nameOf);
  const chooser = field("Judge by", metric);
  return [
    flattered.length > 0 &&
      notice("warn", `${flattered.join(" and ")} trained on this dataset, so expect worse figures on new rows.`),
    names.length > 0 && [
      several && card("Which is better", verdict, { actions: chooser }),
      card("Metrics", table("Metrics", names, [["Metric", metricCell], ...columns]), { about }),
      !several && segments.length > 0 && div("fields", chooser),
      bySegment,
    ],
    plots(result),
  ];
}
