// Saves an answer as a file. A plain link would not carry the key.

import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { bytes } from "../ui/format.js";
import { request } from "./http.js";

/** A longer answer is written straight to a file, in a browser that lets a page do so. */
const MOST_IN_MEMORY = 32 << 20;

/**
 * @param {string} route
 * @param {string} type
 * @param {string} name of the file, unless the service gives one
 */
export async function download(route, type, name = "") {
  /** @param {AbortSignal} [signal] */
  const ask = (signal) => request(route, { headers: { Accept: type }, signal });
  const response = await ask();
  const file = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1] ?? name;
  const content = window.showSaveFilePicker ? await readIfSmall(response) : await response.blob();
  if (content) {
    saveFile(content, file);
  } else {
    await streamToFile(ask, file);
  }
}

/**
 * Saves what the page has made itself.
 * @param {Blob} content
 * @param {string} name
 */
export function saveFile(content, name) {
  const anchor = h("a", { download: name, href: URL.createObjectURL(content) });
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}

/** @param {Response} response */
async function readIfSmall(response) {
  const reader = response.body?.getReader();
  const chunks = [];
  let size = 0;
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    chunks.push(chunk.value);
    size += chunk.value.length;
    if (Math.max(size, Number(response.headers.get("Content-Length"))) > MOST_IN_MEMORY) {
      await reader?.cancel();
      return undefined;
    }
  }
  return new Blob(chunks, { type: response.headers.get("Content-Type") ?? "" });
}

/**
 * The browser asks for a place only after a click. The service would not wait that long, so it is asked again.
 * @param {(signal: AbortSignal) => Promise<Response>} ask
 * @param {string} name
 */
function streamToFile(ask, name) {
  const progress = h("p", { className: "about" });
  const about = h("p", {}, `${name} is over ${bytes(MOST_IN_MEMORY)}, so it is written as it arrives.`);
  return openDialog("Save a large file", [about, progress], "Choose where to save it", async (closed) => {
    const place = await window.showSaveFilePicker?.({ suggestedName: name });
    const { body } = await ask(closed);
    let size = 0;
    const counter = new TransformStream({
      transform(chunk, next) {
        progress.textContent = `${bytes((size += chunk.length))} so far. Closing this stops the download.`;
        next.enqueue(chunk);
      },
    });
    if (place) {
      await body?.pipeThrough(counter).pipeTo(await place.createWritable(), { signal: closed });
    }
  });
}
