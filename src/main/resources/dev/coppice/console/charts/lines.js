// Line charts, which tell the values under the pointer.

import { div, fill, svg } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { axis, legend, plot, seriesClass } from "./plot.js";

/**
 * @typedef {[x: number, y: number]} Point
 * @typedef {{name: string, points: Point[]}} Series
 */

/**
 * @param {Point[]} points
 * @param {number} at
 */
const nearest = (points, at) => points.reduce((a, b) => (Math.abs(b[0] - at) < Math.abs(a[0] - at) ? b : a));

/**
 * @param {string} label
 * @param {import("./plot.js").Axis} across
 * @param {string} upTitle
 * @param {Series[]} series each with a point at least
 * @param {number} rest where across the legend reads its values while the pointer is elsewhere
 */
export function lineChart(label, across, upTitle, series, rest) {
  const values = series.flatMap(({ points }) => points.map(([, y]) => y));
  const readout = div("readout");
  const chart = plot(label, across, axis(upTitle, values), ({ x, y, left, right, top, bottom }) => {
    const markers = svg("g", {});
    /** @param {number} at */
    function mark(at) {
      const read = series.map(({ name, points }) => ({ name, point: nearest(points, at) }));
      const place = `${across.title} ${number(read[0]?.point[0])}`;
      fill(readout, [legend(read.map(({ name, point }) => `${name} ${number(point[1])}`)), div("about", place)]);
      fill(
        markers,
        read.map(({ point }, i) => svg("circle", { class: seriesClass(i), cx: x(point[0]), cy: y(point[1]), r: 4 })),
      );
    }
    const sensor = svg("rect", { class: "sensor", x: left, y: top, width: right - left, height: bottom - top });
    sensor.onpointermove = ({ clientX }) => {
      const share = (clientX - sensor.getBoundingClientRect().left) / (right - left);
      mark(across.min + share * (across.max - across.min));
    };
    sensor.onpointerleave = () => mark(rest);
    mark(rest);
    const lines = series.map(({ points }, i) =>
      svg("polyline", {
        class: seriesClass(i),
        points: points.map((point) => `${x(point[0]).toFixed(1)},${y(point[1]).toFixed(1)}`).join(" "),
      }),
    );
    return [lines, markers, sensor];
  });
  return div("chart", readout, chart);
}
