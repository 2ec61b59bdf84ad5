// A sweep's timings: box plots of its samples, and its means with their intervals.

import { download } from "../api/download.js";
import { path } from "../api/http.js";
import { boxPlot } from "../charts/boxes.js";
import { div, h } from "../ui/dom.js";
import { form } from "../ui/form.js";
import { device, duration, NONE, number, percent } from "../ui/format.js";
import { card, warnings } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @type {[part: Api.SweepPart, title: string][]} */
const PARTS = [
  ["load", "Load"],
  ["fit", "Fit"],
  ["predict", "Predict"],
  ["total", "Total"],
];

/** @param {Api.Estimate} estimate */
const interval = ({ mean, high }) => [
  duration(mean),
  high !== undefined && h("small", {}, ` ± ${duration(high - mean)}`),
];

/**
 * @param {string} id the job's
 * @param {Api.SweepResult} result
 */
export function sweepResult(id, { scaling, samples, summary, ...result }) {
  /** @type {import("../ui/table.js").Column<typeof summary[number]>[]} */
  const times = PARTS.map(([part, title]) => [title, (size) => interval(size[part]), "num"]);
  const means = table("Mean times", summary, [
    ["Workers", ({ workers }) => number(workers)],
    ["Rows", ({ rows }) => number(rows), "num"],
    ...times,
    ["Speed-up", ({ total }) => (total.speedUp ? `${total.speedUp.toFixed(2)} ×` : NONE), "num strong"],
    ["Efficiency", ({ total }) => percent(total.efficiency), "num"],
  ]);
  const plots = PARTS.map(([part, title]) => {
    const groups = summary.map(({ workers }) => ({
      name: String(workers),
      values: samples.filter((sample) => sample.workers === workers).map(({ seconds }) => seconds[part]),
    }));
    return card(title, boxPlot(`${title} time`, "workers", "seconds", groups));
  });
  return [
    warnings(result.warnings),
    card(`${scaling === "weak" ? "Weak" : "Strong"} scaling on the ${device(result.device)}`, means, {
      about: "Means with their 95% intervals. Speed-up and efficiency are of the total.",
      actions: form(null, "Download the samples", () =>
        download(path`jobs/${id}/samples`, "text/csv", `sweep-${id}.csv`),
      ),
    }),
    div("columns", plots),
    div(
      "about",
      "A dot is a sample. A box spans the quartiles, with a line at the median; whiskers reach the extremes.",
    ),
  ];
}
