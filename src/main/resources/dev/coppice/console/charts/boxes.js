import { svg } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { axis, plot, seriesClass } from "./plot.js";

/**
 * Interpolated, as in NumPy.
 * @param {number[]} sorted
 * @param {number} share
 */
function quantile(sorted, share) {
  const place = share * (sorted.length - 1);
  const [below = NaN, above = below] = sorted.slice(Math.floor(place));
  return below + (place % 1) * (above - below);
}

/**
 * A box for each group, from zero, with its values as dots.
 * @param {string} label
 * @param {string} acrossTitle
 * @param {string} upTitle
 * @param {{name: string, values: number[]}[]} groups
 */
export function boxPlot(label, acrossTitle, upTitle, groups) {
  const boxes = groups.map(({ name, values }) => {
    const sorted = values.toSorted((a, b) => a - b);
    /** @param {number} share */
    const at = (share) => quantile(sorted, share);
    const text = `${name} ${acrossTitle}: median ${number(at(0.5))}, from ${number(at(0))} to ${number(at(1))} ${upTitle}`;
    return { values, at, text };
  });
  const across = { title: acrossTitle, min: -0.5, max: groups.length - 0.5, ticks: groups.map((_, i) => i) };
  const up = axis(upTitle, [0, ...groups.flatMap(({ values }) => values)]);
  /** @param {import("./plot.js").Area} area */
  const draw = ({ x, y }) =>
    boxes.map(({ values, at, text }, i) => {
      const half = Math.min(32, (x(1) - x(0)) / 3);
      /** @type {(share: number, reach: number) => string} */
      const level = (share, reach) => `M${x(i) - reach},${y(at(share))}h${2 * reach}`;
      const whiskers = `M${x(i)},${y(at(0))}V${y(at(1))}${level(0, half / 2)}${level(1, half / 2)}`;
      return svg(
        "g",
        { class: seriesClass(0) },
        svg("title", {}, text),
        svg("path", { class: "box", d: whiskers }),
        svg("path", { class: "box", d: `${level(0.25, half)}V${y(at(0.75))}h${-2 * half}z${level(0.5, half)}` }),
        values.map((value, k) =>
          svg("circle", { cx: x(i) + half * ((k + 0.5) / values.length - 0.5), cy: y(value), r: 3.5 }),
        ),
      );
    });
  return plot(`${label}. ${boxes.map(({ text }) => text).join("; ")}`, across, up, draw, (i) => groups[i]?.name ?? "");
}
