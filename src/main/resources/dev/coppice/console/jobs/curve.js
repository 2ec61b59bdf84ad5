// The learning curve: a chart for each metric that a job's rounds report.

import { lineChart } from "../charts/lines.js";
import { meaningOf } from "../models/metrics.js";
import { div, refill } from "../ui/dom.js";
import { card } from "../ui/parts.js";

const REDRAW_MS = 200;

/** @param {Api.Job} job */
export function learningCurve({ type, request }) {
  const round = request.algorithm === "kmeans" ? "iteration" : "round";
  const [title, step] = type === "tune" ? ["Best score so far", "step"] : ["Learning curve", round];
  const view = div("columns");
  /**
   * By metric and round, since a job that starts again repeats rounds.
   * @type {Map<string, Map<number, number>>}
   */
  const curves = new Map();
  let due = false;
  /** @type {number | undefined} */
  let kept;

  function draw() {
    due = false;
    const charts = [...curves].map(([name, values]) => {
      const points = [...values].sort(([a], [b]) => a - b);
      const heights = points.map(([, value]) => value).sort((a, b) => a - b);
      /** @type {Plot.Point[]} */
      const best = [heights[0], heights.at(-1)].map((height) => [kept ?? 0, height ?? 0]);
      const chart = lineChart({
        label: `${name} by ${step}`,
        x: { title: step, kind: "count" },
        y: { title: name },
        series: [{ name, points }],
        guides: kept === undefined ? [] : [{ name: "The best round", points: best }],
      });
      return card(curves.size > 1 ? `${title}: ${name}` : title, chart, {
        about: [
          `${name}: ${meaningOf(name)?.line ?? ""}`,
          kept !== undefined && ` The model keeps the best round, ${kept}.`,
        ],
      });
    });
    refill(view, charts);
  }

  /** @param {Api.JobEvent[]} events */
  function add(events) {
    for (const { round, metrics = {} } of events) {
      for (const [name, value] of Object.entries(metrics)) {
        if (round !== undefined && typeof value === "number") {
          curves.set(name, (curves.get(name) ?? new Map()).set(round + 1, value));
        }
      }
    }
    if (!due) {
      due = true;
      setTimeout(draw, view.hasChildNodes() ? REDRAW_MS : 0);
    }
  }

  /** @param {Api.Job} job as it is now */
  function markBest(job) {
    if (job.type === "train" && typeof job.result?.bestIteration === "number") {
      kept = job.result.bestIteration + 1;
      draw();
    }
  }

  return { view, add, markBest };
}
