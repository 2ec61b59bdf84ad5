// Takes a dropped or chosen file, and makes a dataset of it under a name that none has.

import { can } from "../api/caller.js";
import { path, upload } from "../api/http.js";
import { entryNamed } from "../api/lists.js";
import { div, fill, h } from "../ui/dom.js";
import { clearErrors, markInvalid } from "../ui/errors.js";
import { field, input } from "../ui/fields.js";
import { plural } from "../ui/format.js";
import { messageOf } from "../ui/live.js";
import { datasetLink } from "../ui/navigation.js";
import { needs } from "../ui/roles.js";

/**
 * The name itself if no dataset has it, and else with the first number after it that none has.
 * @param {string} wanted
 * @param {AbortSignal} signal
 */
async function freeName(wanted, signal) {
  const stem = wanted.slice(0, 120);
  let name = stem;
  for (let copy = 2; await entryNamed("datasets", name, signal); copy++) {
    name = `${stem}-${copy}`;
  }
  return name;
}

/** @param {File} file */
const stemOf = ({ name }) =>
  name
    .replace(/(\.[a-z]\w*)+$/i, "")
    .replace(/[^\w.-]+/g, "-")
    .replace(/^[_.-]+|-+$/g, "") || "rows";

/**
 * @param {AbortSignal} signal
 * @param {(dataset: Api.Dataset) => void} onUpload
 */
export function fileDrop(signal, onUpload) {
  const control = needs("write", input({ type: "file" }));
  const progress = h("progress", { hidden: true, ariaLabel: "Upload" });
  const status = h("div", { className: "about", role: "status" });
  const hint = "Drop it anywhere on this page. CSV, Parquet, JSON Lines or Arrow. It becomes a new dataset.";
  const view = div("drop", field("Or a file", control, hint), progress, status);
  let current = new AbortController();
  let pending = Promise.resolve(true);

  /** @param {File[]} files */
  async function take([file, ...more]) {
    current.abort();
    const either = AbortSignal.any([signal, (current = new AbortController()).signal]);
    clearErrors(view);
    fill(status, null);
    try {
      if (!file || more.length || !can("write")) {
        throw new Error(can("write") ? "Give one file at a time." : control.title);
      }
      if (!file.size) {
        throw new Error(`${file.name} is empty.`);
      }
      Object.assign(progress, { hidden: false, value: 0 });
      const route = path`datasets/${await freeName(stemOf(file), either)}/content`;
      /** @type {Api.Dataset} */
      const dataset = await upload("PUT", route, file, (share) => (progress.value = share), either);
      const rows = `${dataset.rowsExact ? "" : "about "}${plural(dataset.rows, "row")}`;
      fill(status, [`${file.name} is now the dataset `, datasetLink(dataset.name), `, with ${rows}.`]);
      onUpload(dataset);
      return true;
    } catch (error) {
      if (!either.aborted) {
        markInvalid(control, messageOf(error));
      }
      return false;
    } finally {
      if (!either.aborted) {
        progress.hidden = true;
        control.value = "";
      }
    }
  }

  control.onchange = () => control.files?.length && (pending = take([...control.files]));
  /** @param {DragEvent} event */
  function onDrag(event) {
    if (event.dataTransfer?.types.includes("Files")) {
      // The browser would leave the page for the file.
      event.preventDefault();
      view.classList.toggle("over", event.type === "dragover");
      if (event.type === "drop") {
        pending = take([...event.dataTransfer.files]);
      }
    }
  }
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, onDrag, { signal });
  }

  return {
    view,

    /** Waits for an upload that is under way, and throws its reason if it fails. */
    async finished() {
      if (!progress.hidden && !(await pending)) {
        throw new Error(`The file was not uploaded. ${view.querySelector(".field-error")?.textContent ?? ""}`);
      }
    },
  };
}
