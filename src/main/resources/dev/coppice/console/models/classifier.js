// A classifier's confusion matrix, its figures by class, and what each threshold would give.

import { lineChart } from "../charts/lines.js";
import { precisionCard, rocCard } from "../compare/fit-plots.js";
import { div, fill, h, span } from "../ui/dom.js";
import { field, select } from "../ui/fields.js";
import { number, percent } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";

/** @type {[key: keyof Api.Scores, title: string][]} */
const SCORES = [
  ["precision", "Precision"],
  ["recall", "Recall"],
  ["f1", "F1"],
];

const MEANINGS =
  "Precision is the share of the rows given a class that have it. Recall is the share of a class's rows that are given it. F1 is their harmonic mean. Higher is better for all three.";

/** @type {import("../ui/table.js").Column<Api.Scores>[]} */
const SCORE_COLUMNS = SCORES.map(([key, title]) => [title, (scores) => percent(scores[key]), "num"]);

/**
 * A cell is shaded by its share of its row.
 * @param {Api.Value[]} classes
 * @param {number[][]} confusion
 */
function confusionMatrix(classes, confusion) {
  const rows = confusion.map((counts, actual) => ({ counts, actual, total: counts.reduce((a, b) => a + b, 0) }));
  /** @type {import("../ui/table.js").Column<typeof rows[number]>[]} */
  const columns = classes.map((name, predicted) => [
    datum(name),
    ({ counts, actual, total }) => {
      const cell = span(actual === predicted ? "series-0" : "series-1", number(counts[predicted]));
      cell.style.setProperty("--share", String((counts[predicted] ?? 0) / total || 0));
      return cell;
    },
    "heat",
  ]);
  return table("Confusion matrix", rows, [["True ↓ Predicted →", ({ actual }) => datum(classes[actual])], ...columns]);
}

/**
 * The positive class's share of the rows, which follows from any threshold that flags rows of both classes.
 * @param {NonNullable<Api.Classification["thresholds"]>} thresholds
 */
function baseRate(thresholds) {
  const {
    precision = NaN,
    recall = NaN,
    falsePositiveRate = NaN,
  } = thresholds.find((row) => row.recall && row.falsePositiveRate) ?? {};
  return (precision * falsePositiveRate) / (precision * falsePositiveRate + (1 - precision) * recall);
}

/**
 * A ratio of 0 to 0 has no point.
 * @param {NonNullable<Api.Classification["thresholds"]>} thresholds
 * @param {string} part
 * @param {number} base the positive class's share of the rows
 */
function thresholdCards(thresholds, part, base) {
  /** @typedef {keyof typeof thresholds[number]} Key */
  /** @type {(name: string, x: Key, y: Key) => Plot.Line[]} */
  const line = (name, x, y) => {
    const known = thresholds.filter((row) => row[x] !== undefined && row[y] !== undefined).reverse();
    return known.length ? [{ name, points: known.map((row) => [row[x] ?? 0, row[y] ?? 0, row.threshold]) }] : [];
  };
  const scores = lineChart({
    label: "Precision, recall and F1 by threshold",
    x: { title: "Threshold", min: 0, max: 1 },
    y: { title: "Score", kind: "share", min: 0, max: 1 },
    of: "Measure",
    series: SCORES.flatMap(([key, name]) => line(name, "threshold", key)),
    height: 320,
  });
  const note = ` These are ${thresholds.length} thresholds; a comparison draws the whole curve.`;
  return [
    card("Thresholds", scores, { about: "A row is flagged if its probability is at least the threshold." }),
    rocCard(line(part, "falsePositiveRate", "recall"), note),
    precisionCard(line(part, "recall", "precision"), base, note),
  ];
}

/** @param {Record<string, Api.Classification>} reports by part of the rows */
export function classifierReport(reports) {
  const part = select(Object.keys(reports));
  const view = div("columns");
  function show() {
    const report = reports[part.value];
    if (report) {
      const byClass = table("Scores by class", report.perClass, [
        ["Class", ({ label }) => datum(label)],
        ["Rows", ({ support }) => number(support), "num"],
        ...SCORE_COLUMNS,
      ]);
      const matrix = report.confusion && confusionMatrix(report.classes, report.confusion);
      fill(view, [
        card("Confusion matrix", [matrix, byClass, h("small", {}, MEANINGS)], { about: `Of the ${part.value} rows` }),
        report.thresholds && thresholdCards(report.thresholds, part.value, baseRate(report.thresholds)),
      ]);
    }
  }
  part.onchange = show;
  show();
  return [part.length > 1 && div("fields", field("Rows to judge by", part)), view];
}
