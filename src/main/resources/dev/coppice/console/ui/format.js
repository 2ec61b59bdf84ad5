// Figures as people read them. A value of the user's own data is never rounded: see `value`.

import { writeJson } from "../api/json.js";

const share = new Intl.NumberFormat("en", {
  style: "percent",
  maximumFractionDigits: 1,
  maximumSignificantDigits: 1,
  roundingPriority: "morePrecision",
});
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const NONE = "–";

/**
 * A figure to so many digits, or to a whole number if that has more. JSON spells an infinite one as a string.
 * @param {Api.Value | undefined} figure
 */
export function number(figure, digits = 4) {
  if (typeof figure !== "number") {
    return String(figure ?? NONE);
  }
  const size = Math.abs(figure);
  if (size >= 1e15 || (size < 1e-4 && size > 0)) {
    return figure.toExponential(2);
  }
  return (figure + 0).toLocaleString("en", {
    maximumSignificantDigits: digits,
    maximumFractionDigits: 0,
    roundingPriority: "morePrecision",
  });
}

/** @param {number | null | undefined} fraction */
export const percent = (fraction) => (typeof fraction === "number" ? share.format(fraction) : NONE);

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} count */
export function bytes(count) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(count, 1)) / 10));
  return `${number(Number((count / 1024 ** power).toPrecision(3)))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {number | null | undefined} seconds */
export function duration(seconds) {
  if (typeof seconds !== "number") {
    return NONE;
  }
  if (seconds < 60) {
    const [scale, unit] = seconds < 0.001 && seconds > 0 ? [1e6, "µs"] : seconds < 1 ? [1e3, "ms"] : [1, "s"];
    return `${Number((seconds * scale).toPrecision(3))} ${unit}`;
  }
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {string | undefined} instant */
export const time = (instant) => (instant ? moment.format(new Date(instant)) : NONE);

/**
 * A cell, a class or a parameter, with every digit.
 * @param {unknown} item
 */
export const value = (item) => (typeof item === "object" ? writeJson(item) : String(item));

/** @param {Api.Device} name */
export const device = (name) => (name === "cuda" ? "GPU" : "CPU");
