// A chart's frame: linear scales with round ticks, drawn at the width that the page gives it.

import { div, fill, span, svg } from "../ui/dom.js";
import { number } from "../ui/format.js";

/**
 * @typedef {{title: string, min: number, max: number, ticks: number[]}} Axis
 * @typedef {(value: number) => number} Scale
 * @typedef {{x: Scale, y: Scale, left: number, right: number, top: number, bottom: number}} Area
 */

const HEIGHT = 260;

/**
 * An axis that spans the values, between round numbers.
 * @param {string} title
 * @param {number[]} values
 * @returns {Axis}
 */
export function axis(title, values, leastStep = 0) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const rough = Math.max((high - low || Math.abs(high) || 1) / 5, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const last = Math.max(Math.ceil(high / step), first + 1);
  const ticks = Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
  return { title, min: first * step, max: last * step, ticks };
}

/**
 * @param {string} label what the chart shows, for those who cannot see it
 * @param {Axis} across
 * @param {Axis} up
 * @param {(area: Area) => Child} draw
 * @param {(tick: number) => string} [tickText] of the axis across
 */
export function plot(label, across, up, draw, tickText = number) {
  const holder = div("plot");
  const left = 30 + 7 * Math.max(...up.ticks.map((tick) => number(tick).length));
  const [top, bottom] = [10, HEIGHT - 42];
  new ResizeObserver(() => {
    const width = holder.clientWidth;
    const right = width - 16;
    /** @type {Scale} */
    const x = (value) => left + ((value - across.min) / (across.max - across.min)) * (right - left);
    /** @type {Scale} */
    const y = (value) => bottom - ((value - up.min) / (up.max - up.min)) * (bottom - top);
    const frame = [
      up.ticks.map((tick) => [
        svg("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
        svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, number(tick)),
      ]),
      across.ticks.map((tick) => svg("text", { x: x(tick), y: bottom + 18 }, tickText(tick))),
      svg("text", { class: "title", x: (left + right) / 2, y: HEIGHT - 4 }, across.title),
      svg("text", { class: "title", transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)` }, up.title),
    ];
    const attributes = { width, height: HEIGHT, role: "img", "aria-label": label };
    fill(holder, width > left + 16 && svg("svg", attributes, frame, draw({ x, y, left, right, top, bottom })));
  }).observe(holder);
  return holder;
}

/**
 * The class that gives a series its colour.
 * @param {number} index
 */
export const seriesClass = (index) => `series-${index % 6}`;

/** @param {Child[]} names */
export const legend = (names) =>
  div(
    "legend",
    names.map((name, i) => span(seriesClass(i), name)),
  );
