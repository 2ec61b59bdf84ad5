// An alias's traffic by version, since it last moved.

import { h } from "../ui/dom.js";
import { duration, NONE, number, percent } from "../ui/format.js";
import { versionLink } from "../ui/navigation.js";
import { badge, figures, notice } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @type {Record<Api.VersionTraffic["role"], Tone | undefined>} */
const TONES = { main: "good", canary: "warn", shadow: undefined };

/** @param {Api.VersionTraffic} traffic */
function errors({ errors: count, errorsByCode }) {
  const codes = Object.entries(errorsByCode).map(([code, times]) => `${number(times)} ${code}`);
  return [number(count), count > 0 && h("small", {}, ` (${codes.join(", ")})`)];
}

/** @param {Api.VersionTraffic} traffic */
const comparison = ({ shadow }) =>
  shadow && [
    figures([
      ["Rows compared", number(shadow.comparedRows)],
      ["Mean difference", number(shadow.meanAbsoluteDifference)],
      ["Largest difference", number(shadow.maxAbsoluteDifference)],
      ["Rows given another class", shadow.labelDisagreement !== undefined && percent(shadow.labelDisagreement)],
      ["Copies not scored", number(shadow.dropped + shadow.skipped)],
    ]),
    shadow.lastError && notice("warn", `The shadow's last error: ${shadow.lastError}`),
  ];

/**
 * @param {Api.Alias} alias
 * @param {Api.Traffic} traffic
 */
export function trafficOf({ model, alias }, { versions }) {
  const answered = versions.reduce((sum, { role, requests }) => sum + (role === "shadow" ? 0 : requests), 0);
  return [
    table(`Traffic of ${alias}`, versions, [
      ["Version", ({ version }) => versionLink(model, version)],
      ["Role", ({ role }) => badge(role, TONES[role])],
      ["Share", ({ role, requests }) => (answered && role !== "shadow" ? percent(requests / answered) : NONE), "num"],
      ["Requests", ({ requests }) => number(requests), "num"],
      ["Rows", ({ rows }) => number(rows), "num"],
      ["Errors", errors, "num"],
      ["Median latency", ({ latencyMs }) => duration(latencyMs && latencyMs.p50 / 1000), "num"],
      ["99th percentile", ({ latencyMs }) => duration(latencyMs && latencyMs.p99 / 1000), "num"],
    ]),
    versions.map(comparison),
  ];
}
