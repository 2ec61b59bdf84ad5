// Plots of how well each version's predictions fit the labels. A version has the same colour in all of them.

import { lineChart } from "../charts/lines.js";
import { number } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { datum } from "../ui/table.js";
import { nameOf } from "./verdict.js";

/** @type {(title: string) => Plot.Axis} */
const share = (title) => ({ title, kind: "share", min: 0, max: 1 });

/** @type {(name: string, from: Plot.Point, to: Plot.Point) => {name: string, points: Plot.Point[]}[]} */
const guide = (name, from, to) => [{ name, points: [from, to] }];

/**
 * A line for each version that has one.
 * @param {Api.Evaluation[]} versions
 * @param {(version: Api.Evaluation) => Plot.Line["points"] | undefined} pointsOf
 * @returns {Plot.Line[]}
 */
export const linesOf = (versions, pointsOf) =>
  versions
    .map((version, colour) => ({ name: nameOf(version), colour, points: pointsOf(version) ?? [] }))
    .filter(({ points }) => points.length);

/**
 * @param {Child} about
 * @param {import("../charts/lines.js").LineChart} chart
 */
const lineCard = (about, chart) =>
  chart.series.length > 0 && card(chart.label, lineChart({ of: "Version", height: 320, ...chart }), { about });

/**
 * @param {Plot.Line[]} series whose points have the threshold after the false-positive rate and the recall
 * @param {Child} [note]
 */
export const rocCard = (series, note) =>
  lineCard(["What each threshold catches, and at what cost in false alarms. Nearer the top left is better.", note], {
    label: "ROC curve",
    x: share("False-positive rate"),
    y: share("Recall"),
    more: [{ title: "Threshold" }],
    series,
    guides: guide("Guessing", [0, 0], [1, 1]),
  });

/**
 * @param {Plot.Line[]} series whose points have the threshold after the recall and the precision
 * @param {number} base the class's share of the rows
 * @param {Child} [note]
 */
export const precisionCard = (series, base, note) =>
  lineCard(["How many of the flagged rows are right, as more of the class is caught. Higher is better.", note], {
    label: "Precision and recall",
    x: share("Recall"),
    y: share("Precision"),
    more: [{ title: "Threshold" }],
    series,
    guides: guide("Guessing", [0, base], [1, base]),
  });

/**
 * @param {Api.Evaluation[]} versions
 * @param {string | undefined} name of the class
 */
export function rankingCards(versions, name) {
  /** @param {Api.Evaluation} version */
  const curve = ({ roc }) => roc?.find(({ label }) => label === name)?.points;
  const note = () => [" The class is ", datum(name), "."];
  const rates = linesOf(versions, (one) => curve(one)?.map((at) => [at.falsePositiveRate, at.recall, at.threshold]));
  rates.forEach(({ points }) => points.unshift([0, 0]));
  const precisions = linesOf(versions, (one) => curve(one)?.map((at) => [at.recall, at.precision, at.threshold]));
  // The rows of the first point are tied, so any part of them has its precision.
  precisions.forEach(({ points }) => points[0]?.[0] && points.unshift([0, points[0][1]]));
  const lifts = linesOf(versions, ({ lift }) =>
    lift?.find(({ label }) => label === name)?.points.map(({ top, lift }) => [top, lift]),
  );
  return {
    roc: rocCard(rates, note()),
    precision: precisionCard(precisions, precisions[0]?.points.at(-1)?.[1] ?? 0, note()),
    lift: lineCard(["How many times commoner the class is among the rows with the highest probabilities.", note()], {
      label: "Lift",
      x: share("Top share of the rows"),
      y: { title: "Lift" },
      series: lifts,
      guides: guide("Guessing", [0, 1], [1, 1]),
    }),
  };
}

/** @param {Api.EvaluateResult} result */
export function calibrationCard({ versions, classes = [] }) {
  const gaps = versions.flatMap((one) =>
    one.calibration ? `${number(one.calibration.error, 2)} for ${nameOf(one)}` : [],
  );
  const subject = classes.length > 2 ? "the likeliest class's probability" : "a probability";
  return lineCard(`Whether ${subject} comes true as often as it says. The mean gap is ${gaps.join(", ")}.`, {
    label: "Calibration",
    x: share("Predicted probability"),
    y: share("Observed rate"),
    more: [{ title: "Rows" }],
    series: linesOf(versions, ({ calibration }) =>
      calibration?.bins.map((bin) => [bin.predicted, bin.observed, bin.rows]),
    ),
    guides: guide("Perfect", [0, 0], [1, 1]),
  });
}

/** @param {Api.Evaluation[]} versions */
export function residualCards(versions) {
  const means = linesOf(versions, ({ residuals }) =>
    residuals?.byPrediction.map((bin) => [bin.predicted, bin.residual, bin.rmse, bin.rows]),
  );
  for (const line of means) {
    line.band = line.points.map(([, mean, rmse]) => {
      const deviation = Math.sqrt(Math.max(0, Number(rmse) ** 2 - mean ** 2));
      return [mean - deviation, mean + deviation];
    });
  }
  const places = means.flatMap(({ points }) => points.map(([predicted]) => predicted));
  return [
    lineCard(
      "Label less prediction, for each tenth of the rows. Off zero is a bias; the shade is one standard deviation.",
      {
        label: "Residuals by prediction",
        x: { title: "Prediction" },
        y: { title: "Mean residual" },
        more: [{ title: "rmse" }, { title: "Rows" }],
        series: means,
        guides: guide("No bias", [Math.min(...places), 0], [Math.max(...places), 0]),
      },
    ),
    lineCard("The residual that each share of the rows lies below. Flatter and nearer zero is better.", {
      label: "Spread of the residuals",
      x: share("Share of the rows"),
      y: { title: "Residual" },
      series: linesOf(versions, ({ residuals }) =>
        residuals?.quantiles.map(({ quantile, value }) => [quantile, value]),
      ),
      guides: guide("No error", [0, 0], [1, 0]),
    }),
  ];
}
