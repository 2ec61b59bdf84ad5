// Saves a plot as an image, and its data as CSV.

import { saveFile } from "../api/download.js";
import { h } from "../ui/dom.js";

/**
 * A spreadsheet runs text that starts like a formula, so such text gets an apostrophe first.
 * @param {Plot.Cell} cell
 */
function field(cell) {
  if (typeof cell !== "string") {
    return cell === undefined || Number.isNaN(cell) ? "" : String(cell);
  }
  const text = /^(\s*[-+=@＝＋－＠]|[\t\r\n])/.test(cell) ? `'${cell}` : cell;
  return `"${text.replaceAll('"', '""')}"`;
}

/**
 * Numbers have all their digits, and times are in UTC. The byte-order mark tells a spreadsheet that it is UTF-8.
 * @param {Plot.Data} data
 */
export function csvOf({ columns, rows }) {
  const cells = rows.map((row) =>
    columns.map(({ kind }, i) => (kind === "time" && row[i] !== undefined ? new Date(row[i]).toISOString() : row[i])),
  );
  const lines = [columns.map(({ title }) => title), ...cells].map((row) => `${row.map(field).join(",")}\r\n`);
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}

/**
 * The canvas on a ground of one colour, since its own is transparent.
 * @param {HTMLCanvasElement} canvas
 * @param {string} ground
 * @returns {Promise<Blob | null>}
 */
export function imageOf(canvas, ground) {
  const copy = h("canvas", { width: canvas.width, height: canvas.height });
  const pen = /** @type {CanvasRenderingContext2D} */ (copy.getContext("2d"));
  pen.fillStyle = ground;
  pen.fillRect(0, 0, copy.width, copy.height);
  pen.drawImage(canvas, 0, 0);
  return new Promise((resolve) => copy.toBlob(resolve));
}

/**
 * @param {Blob | null} content
 * @param {string} label of the plot, which names the file
 * @param {string} extension
 */
export function save(content, label, extension) {
  if (content) {
    const words = label.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["plot"];
    saveFile(content, `${[...words.join("-")].slice(0, 60).join("")}.${extension}`);
  }
}
