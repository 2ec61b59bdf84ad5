// Parts of a page that wait for the service: each has a loading state and an error state.

import { writeJson } from "../api/json.js";
import { div, fill, h, refill } from "./dom.js";
import { button, notice } from "./parts.js";

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

const loading = () => h("p", { className: "loading", role: "status" }, "Loading…");

/**
 * Resolves after that time, once the tab is in view or the page is left.
 * @param {number} seconds
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function pause(seconds, signal) {
  return new Promise((resolve) => {
    const wake = () => (document.hidden && !signal.aborted ? setTimeout(wake, 500) : resolve());
    setTimeout(wake, seconds * 1000);
  });
}

/**
 * Shows what `build` makes, or why it failed.
 * @param {() => Promise<Child>} build
 */
export function load(build) {
  const part = div("stack");
  async function attempt() {
    refill(part, loading());
    try {
      fill(part, await build());
    } catch (error) {
      fill(part, notice("bad", h("span", {}, messageOf(error)), button("Try again", attempt)));
    }
  }
  attempt();
  return part;
}

/**
 * Keeps a part current until the page is left. While the service is away, the last answer stays below the error.
 * @template T
 * @param {AbortSignal} signal
 * @param {number} seconds between two reads
 * @param {() => Promise<T>} read
 * @param {(data: T, refresh: () => Promise<void>) => Child} render
 */
export async function poll(signal, seconds, read, render) {
  const trouble = div("stack");
  const content = div("stack");
  let shown = "";
  let reads = 0;
  async function refresh() {
    const turn = ++reads;
    const data = await read();
    if (turn === reads && writeJson(data) !== shown) {
      shown = writeJson(data);
      refill(content, render(data, refresh));
    }
  }
  async function follow() {
    for (await pause(seconds, signal); !signal.aborted; await pause(seconds, signal)) {
      try {
        await refresh();
        fill(trouble, null);
      } catch (error) {
        const text = `${messageOf(error)} What follows may be out of date.`;
        if (trouble.textContent !== text) {
          fill(trouble, notice("bad", text));
        }
      }
    }
  }
  await refresh();
  follow();
  return [trouble, content];
}
