// A k-means model: its centres, their rows, and which of them is nearest to a row.

import { ranking } from "../charts/bars.js";
import { h } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";

const MOST_ROWS = 100;
const MOST_COLUMNS = 50;
const MOST_BARS = 25;
const NEAREST = 10;

/** @param {number} cluster */
export const clusterName = (cluster) => `Cluster ${cluster}`;

/**
 * @param {Api.Column[]} features
 * @param {number[][]} centres
 */
export function centresCard(features, centres) {
  /** @type {import("../ui/table.js").Column<[number, number[]]>[]} */
  const columns = features
    .slice(0, MOST_COLUMNS)
    .map(({ name }, i) => [datum(name), ([, centre]) => number(centre[i]), "num"]);
  const rows = [...centres.slice(0, MOST_ROWS).entries()];
  const cut = rows.length < centres.length || columns.length < features.length;
  return card("Centres", table("Centres", rows, [["Centre", ([cluster]) => clusterName(cluster)], ...columns]), {
    about: [
      "Each cluster's mean of the features, after the steps",
      cut && `. These are the first ${rows.length} by ${columns.length}; the API gives all.`,
    ],
  });
}

/** @param {number[]} sizes */
export function sizesCard(sizes) {
  /** @type {[string, number][]} */
  const bars = sizes.map((size, i) => [clusterName(i), size]);
  return card("Cluster sizes", ranking("Cluster sizes", "Cluster", { title: "Rows", kind: "count" }, bars, MOST_BARS), {
    about: sizes.length > MOST_BARS ? `Training rows. The plot has the first ${MOST_BARS} clusters.` : "Training rows",
  });
}

/** @param {Api.Predictions} margins of one row */
export function distancesCard({ predictions }) {
  const bars = predictions
    .flat()
    .flatMap((size, cluster) => (size === null ? [] : [/** @type {[string, number]} */ ([clusterName(cluster), size])]))
    .sort((a, b) => a[1] - b[1]);
  return card(
    "Why",
    bars.length
      ? ranking("Distances", "Cluster", { title: "Distance" }, bars, NEAREST)
      : h("p", {}, "It has no distance from any centre."),
    { about: "The row's distance from the nearest centres" },
  );
}
