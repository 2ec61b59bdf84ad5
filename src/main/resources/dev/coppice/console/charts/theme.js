// The look that all plots share. A canvas cannot read CSS, so the page's colours are looked up for it.

import { span } from "../ui/dom.js";
import { number, percent, time } from "../ui/format.js";

const COLOURS = 8;
const DAY = 86_400_000;
const TIME_STEPS = [1 / 60, 1 / 4, 1, 5, 15, 30, 60, 180, 360, 720].map((minutes) => minutes * 60_000);

/**
 * The class that gives an element a series' colour.
 * @param {number} index
 */
export const seriesClass = (index) => `series-${index % COLOURS}`;

/** @returns {Plot.Theme} */
export function currentTheme() {
  const probe = document.body.appendChild(span("unseen"));
  /** @param {string} variable */
  function colour(variable, className = "") {
    probe.className = `unseen swatch ${className}`;
    probe.style.color = `var(${variable})`;
    return getComputedStyle(probe).color;
  }
  const series = Array.from({ length: COLOURS }, (_, i) => colour("--series", seriesClass(i)));
  const [text = "", muted = "", line = "", surface = ""] = ["--text", "--muted", "--line", "--surface"].map((name) =>
    colour(name),
  );
  probe.remove();
  return {
    text,
    muted,
    line,
    surface,
    font: getComputedStyle(document.body).fontFamily,
    series: (index, opacity = 1) => `rgba${series[index % COLOURS]?.slice(3, -1)}, ${opacity})`,
  };
}

/**
 * A value of an axis or a column, as people read it.
 * @param {Plot.Axis} axis
 * @param {Plot.Cell | null} cell
 */
export function textOf({ kind }, cell) {
  if (typeof cell !== "number" || Number.isNaN(cell)) {
    return typeof cell === "string" ? cell : number(undefined);
  }
  return kind === "time" ? time(new Date(cell).toISOString()) : kind === "share" ? percent(cell) : number(cell);
}

/**
 * A canvas does not wrap text, so a long name is cut. The plot's table has all of it.
 * @param {string} text
 */
export function shortened(text, most = 24) {
  const letters = [...text.replace(/\s/g, " ")];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

/**
 * Lines that fit the hover box of the narrowest plot.
 * @param {string} text
 */
export const wrapped = (text) =>
  (shortened(text, 96).match(/.{1,28}(?: |$)|.{1,28}/gu) ?? []).map((line) => line.trim());

/**
 * Ticks at round times of the reader's own day.
 * @param {import("chart.js").Scale} scale
 */
function roundTimes(scale) {
  const { min, max } = scale;
  const rough = (max - min) / 6;
  const step = TIME_STEPS.find((one) => one >= rough) ?? Math.ceil(rough / DAY) * DAY;
  const offset = new Date(min).getTimezoneOffset() * 60_000;
  scale.ticks = [];
  for (let value = Math.ceil((min - offset) / step) * step + offset; value <= max; value += step) {
    scale.ticks.push({ value });
  }
}

/**
 * @param {number} value
 * @param {number} range of the axis
 */
function timeTick(value, range) {
  const day = /** @type {const} */ ({ month: "short", day: "numeric" });
  const clock = /** @type {const} */ ({ hour: "numeric", minute: "2-digit" });
  const within = range > 90_000 ? clock : /** @type {const} */ ({ ...clock, second: "2-digit" });
  return new Date(value).toLocaleString(undefined, range > 3 * DAY ? day : range > DAY ? { ...day, ...clock } : within);
}

/**
 * @param {string} title
 * @param {Plot.Theme} theme
 */
const frame = (title, theme) => ({
  title: { display: true, text: shortened(title, 48), font: { weight: 550 } },
  grid: { color: theme.line },
  border: { color: theme.line },
});

/**
 * @param {Plot.Axis} axis
 * @param {Plot.Theme} theme
 */
export const numberScale = (axis, theme) => ({
  ...frame(axis.title, theme),
  type: /** @type {const} */ ("linear"),
  min: axis.min,
  max: axis.max,
  ...(axis.kind === "time" && { bounds: /** @type {const} */ ("data"), afterBuildTicks: roundTimes }),
  ticks: {
    maxTicksLimit: 7,
    maxRotation: 0,
    precision: axis.kind === "count" ? 0 : undefined,
    /** @type {(this: import("chart.js").Scale, value: string | number) => string} */
    callback(value) {
      const range = this.max - this.min;
      // Enough digits to tell the ticks of a narrow range apart.
      const digits = Math.ceil(Math.log10(Math.abs(Number(value)) / range)) + 2;
      if (axis.kind === "time") {
        return timeTick(Number(value), range);
      }
      const most = Math.min(15, Math.max(4, digits || 0));
      return axis.kind === "share" ? `${number(100 * Number(value), most)}%` : number(value, most);
    },
  },
});

/**
 * @param {string} title
 * @param {string[]} names
 * @param {Plot.Theme} theme
 * @param {{autoSkip: boolean, letters: number}} fit
 */
export const nameScale = (title, names, theme, { autoSkip, letters }) => ({
  ...frame(title, theme),
  type: /** @type {const} */ ("category"),
  grid: { display: false },
  ticks: {
    autoSkip,
    autoSkipPadding: 12,
    maxRotation: 0,
    /** @param {string | number} index */
    callback: (index) => shortened(names[Number(index)] ?? "", letters),
  },
});

/**
 * A scale of numbers on which each whole one stands for a name, so that dots can spread around it.
 * @param {string} title
 * @param {string[]} names
 * @param {Plot.Theme} theme
 */
export const slotScale = (title, names, theme) => ({
  ...nameScale(title, names, theme, { autoSkip: false, letters: 24 }),
  type: /** @type {const} */ ("linear"),
  min: -0.5,
  max: names.length - 0.5,
  offset: false,
  /** @param {import("chart.js").Scale} scale */
  afterBuildTicks: (scale) => void (scale.ticks = names.map((_, value) => ({ value }))),
});
