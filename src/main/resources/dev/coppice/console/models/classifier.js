// A classifier's confusion matrix, its figures by class, and what each threshold would give.

import { lineChart } from "../charts/lines.js";
import { div, fill, span } from "../ui/dom.js";
import { field, select } from "../ui/fields.js";
import { number, percent } from "../ui/format.js";
import { card, fold } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";

/** @type {[key: keyof Api.Scores, title: string][]} */
const SCORES = [
  ["precision", "Precision"],
  ["recall", "Recall"],
  ["f1", "F1"],
];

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

/** @param {NonNullable<Api.Classification["thresholds"]>} thresholds */
function thresholdsCard(thresholds) {
  const series = SCORES.map(([key, name]) => ({
    name,
    points: thresholds.flatMap((row) => {
      const score = row[key];
      return typeof score === "number" ? [/** @type {[number, number]} */ ([row.threshold, score])] : [];
    }),
  })).filter(({ points }) => points.length);
  const rows = table("Thresholds", thresholds, [
    ["Threshold", ({ threshold }) => number(threshold)],
    ...SCORE_COLUMNS,
    ["False positives", ({ falsePositiveRate }) => percent(falsePositiveRate), "num"],
  ]);
  return card("Thresholds", [
    series.length > 0 &&
      lineChart({
        label: "Precision, recall and F1 by threshold",
        x: { title: "Threshold", min: 0, max: 1 },
        y: { title: "Score", kind: "share", min: 0, max: 1 },
        of: "Measure",
        series,
      }),
    fold("With false positives", rows),
  ]);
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
        card("Confusion matrix", [matrix, byClass], { about: `Of the ${part.value} rows` }),
        report.thresholds && thresholdsCard(report.thresholds),
      ]);
    }
  }
  part.onchange = show;
  show();
  return [part.length > 1 && div("fields", field("Rows to judge by", part)), view];
}
