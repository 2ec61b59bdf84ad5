// What every plot has: a canvas that Chart.js draws on, the same data as a table, and a download of each.

import { div, fill, h } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { fold, notice, rowButton } from "../ui/parts.js";
import { datum, table } from "../ui/table.js";
import { csvOf, imageOf, save } from "./download.js";
import { currentTheme, shortened, textOf } from "./theme.js";

const MOST_TABLE_ROWS = 1000;
const IMAGE_WIDTH = 900;

/** @type {Promise<unknown> | undefined} */
let library;

/** Chart.js is fetched for the first plot, so that other pages do not wait for it. */
const loaded = () => (library ??= import("../vendor/chart.js"));

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(theme: Plot.Theme) => Plot.Config} configure
 * @param {string} [heading] of an image to save, which has a fixed size
 */
function draw(canvas, configure, heading) {
  const theme = currentTheme();
  Chart.defaults.color = theme.muted;
  Chart.defaults.font.family = theme.font;
  const { options = {}, ...config } = configure(theme);
  const { legend, tooltip } = options.plugins ?? {};
  return new Chart(canvas, {
    ...config,
    options: {
      animation: false,
      maintainAspectRatio: false,
      ...(heading && { responsive: false, devicePixelRatio: 2, layout: { padding: 16 } }),
      ...options,
      plugins: {
        legend: { align: "start", ...legend, labels: { boxWidth: 12, boxHeight: 8, ...legend?.labels } },
        tooltip: { boxPadding: 4, ...tooltip },
        title: { display: !!heading, text: shortened(heading ?? "", 100), color: theme.text, font: { size: 15 } },
      },
    },
  });
}

/** It holds a chart only while it is on the page, and draws none until it is near the view: a page may have thousands. */
class PlotArea extends HTMLElement {
  /** @type {(() => {destroy(): void}) | undefined} */
  draw;
  /** @type {{destroy(): void} | undefined} */
  #chart;
  #watcher = new IntersectionObserver((seen) => seen.some((one) => one.isIntersecting) && this.#show(), {
    rootMargin: "100%",
  });

  connectedCallback() {
    // The watcher reports only after a frame, in which a plot that replaces another would blink.
    const { top, bottom } = this.getBoundingClientRect();
    if (bottom > 0 && top < innerHeight) {
      this.#show();
    } else {
      this.#watcher.observe(this);
    }
  }

  disconnectedCallback() {
    this.#watcher.disconnect();
    this.#chart?.destroy();
    this.#chart = undefined;
  }

  redraw() {
    if (this.#chart) {
      this.#show();
    }
  }

  async #show() {
    this.#watcher.disconnect();
    try {
      await loaded();
    } catch {
      return fill(this, notice("warn", "The plots could not be loaded. Reload the page, or open the table below."));
    }
    this.#chart?.destroy();
    this.#chart = this.isConnected ? this.draw?.() : undefined;
  }
}

customElements.define("plot-area", PlotArea);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
  document.querySelectorAll("plot-area").forEach((area) => area instanceof PlotArea && area.redraw()),
);

/**
 * @param {string} label
 * @param {Plot.Data} data
 */
function dataTable(label, { columns, rows }) {
  /** @type {import("../ui/table.js").Column<Plot.Cell[]>[]} */
  const shown = columns.map((column, i) =>
    rows.some((row) => typeof row[i] === "string")
      ? [datum(column.title), (row) => datum(textOf(column, row[i]))]
      : [datum(column.title), (row) => textOf(column, row[i]), "num"],
  );
  return [
    table(label, rows.slice(0, MOST_TABLE_ROWS), shown),
    rows.length > MOST_TABLE_ROWS &&
      div("about", `The first ${number(MOST_TABLE_ROWS)} of ${number(rows.length)} rows. The CSV has them all.`),
  ];
}

/**
 * The table is made when it is unfolded. It stays so when the plot is replaced by one of the same label.
 * @param {string} label
 * @param {Plot.Data} data
 */
function tableFold(label, data) {
  const rows = div("stack");
  const folded = Object.assign(fold("As a table", rows), { id: `plot-${encodeURIComponent(label.toWellFormed())}` });
  folded.firstElementChild?.setAttribute("aria-label", `As a table: ${label}`);
  const show = () => folded.open && !rows.hasChildNodes() && fill(rows, dataTable(label, data));
  folded.open = !!document.getElementById(folded.id)?.hasAttribute("open");
  folded.ontoggle = show;
  show();
  return folded;
}

/**
 * @param {string} label what it shows. It tells the plot from the page's others, and names its table and its files
 * @param {Plot.Data} data
 * @param {number} height in pixels
 * @param {(theme: Plot.Theme) => Plot.Config} configure
 */
export function plot(label, data, height, configure) {
  const canvas = h("canvas", { role: "img", ariaLabel: `${label}. The table below has its values.` });
  const area = new PlotArea();
  area.draw = () => draw(canvas, configure);
  area.style.height = `${height}px`;
  area.append(canvas);

  async function saveImage() {
    await loaded();
    const sheet = h("canvas", { width: IMAGE_WIDTH, height: Math.max(480, height + 80) });
    const chart = draw(sheet, configure, label);
    const image = imageOf(sheet, currentTheme().surface);
    chart.destroy();
    save(await image, label, "png");
  }

  const downloads = div(
    "actions",
    rowButton("PNG", `of ${label}`, saveImage),
    rowButton("CSV", `of ${label}`, () => save(csvOf(data), label, "csv")),
  );
  return h("figure", { className: "plot" }, area, div("plot-tools", downloads, tableFold(label, data)));
}
