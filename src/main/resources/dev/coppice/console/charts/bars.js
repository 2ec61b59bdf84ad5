// Bars made of plain elements, so that their names wrap and their figures can be read out and copied.

import { div, h, span } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { seriesClass } from "./plot.js";

/** @param {number} share */
const css = (share) => `${100 * (share || 0)}%`;

/**
 * Named bars from a common zero. A negative one runs to the left, in a colour of its own.
 * @param {{name: Child, size: number, text: string}[]} bars
 * @param {number} full the size that fills the width, unless one is larger
 */
export function barList(bars, full = 0) {
  const low = Math.min(0, ...bars.map(({ size }) => size));
  const range = Math.max(full, ...bars.map(({ size }) => size)) - low;
  const rows = bars.map(({ name, size, text }) => {
    const bar = span(`bar ${seriesClass(size < 0 ? 1 : 0)}`);
    bar.style.marginLeft = css((Math.min(size, 0) - low) / range);
    bar.style.width = css(Math.abs(size) / range);
    return h("li", {}, span("name", name), span("track", bar), span("num", text));
  });
  return h("ul", { className: "bars" }, rows);
}

/**
 * Upright bars of one or more series over the same bins.
 * @param {string} label
 * @param {string[]} bins what each holds
 * @param {number[][]} series
 * @param {(size: number) => string} [text]
 */
export function histogram(label, bins, series, text = number) {
  const most = Math.max(...series.flat());
  const columns = bins.map((bin, at) => {
    const sizes = series.map((one) => one[at] ?? 0);
    const bars = sizes.map((size, i) => {
      const bar = span(`bar ${seriesClass(i)}`);
      bar.style.height = size ? `max(2px, ${css(size / most)})` : "0";
      return bar;
    });
    return h("div", { title: `${bin}: ${sizes.map((size) => text(size)).join(", then ")}` }, bars);
  });
  const ariaLabel = `${label}. ${columns.map(({ title }) => title).join("; ")}`;
  return h("div", { className: "histogram", role: "img", ariaLabel }, columns);
}

/**
 * The names of a histogram's two ends.
 * @param {Child} first
 * @param {Child} last
 */
export const ends = (first, last) => div("ends", span("", first), span("", last));
