// Asks for a file and a name, and shows the upload's progress.

import { ApiError } from "../api/error.js";
import { upload } from "../api/http.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { FieldError } from "./errors.js";
import { field, input } from "./fields.js";

const ABOUT_THE_FILE = ["invalid_data", "invalid_model", "unsupported_model", "too_large"];

/**
 * @template T
 * @param {object} form
 * @param {string} form.title
 * @param {string} form.formats
 * @param {HTMLInputElement} form.name takes the file's name unless another was typed
 * @param {Child} form.fields
 * @param {"POST" | "PUT"} form.method
 * @param {() => string} form.route
 * @param {(answer: T) => void} form.done
 * @param {() => Promise<void>} [form.before] such as a question about what the upload replaces
 */
export function uploadDialog({ title, formats, name, fields, method, route, done, before }) {
  const progress = h("progress", { hidden: true, ariaLabel: "Upload" });
  const file = input({ type: "file", required: true });
  let suggested = "";
  file.onchange = () => {
    if (name.value === suggested) {
      const stem = (file.files?.[0]?.name ?? "").replace(/(\.[a-z]\w*)+$/i, "");
      name.value = suggested = stem.replace(/[^\w.-]+/g, "-").replace(/^[_.-]+|-+$/g, "");
      name.dispatchEvent(new Event("input", { bubbles: true }));
    }
  };
  /** @param {AbortSignal} closed */
  async function submit(closed) {
    const [chosen] = file.files ?? [];
    if (chosen) {
      await before?.();
      progress.hidden = false;
      try {
        done(await upload(method, route(), chosen, (share) => (progress.value = share), closed));
      } catch (error) {
        const ofTheFile = error instanceof ApiError && !error.pointer && ABOUT_THE_FILE.includes(error.code);
        throw ofTheFile ? new FieldError(file, error.message) : error;
      } finally {
        progress.hidden = true;
      }
    }
  }
  const state = { read: () => suggested, restore: (/** @type {string} */ saved) => void (suggested = saved) };
  return openDialog(title, [field("File", file, formats), fields, progress], "Upload", submit, { state });
}
