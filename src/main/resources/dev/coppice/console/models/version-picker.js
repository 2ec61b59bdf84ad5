// Fields for one version of a model.

import { get, path } from "../api/http.js";
import { entryNamed } from "../api/lists.js";
import { combobox } from "../ui/combobox.js";
import { input } from "../ui/fields.js";
import { newestVersions, picker } from "../ui/picker.js";

const TYPING_MS = 200;

/**
 * Undefined if the reference names nothing.
 * @param {string} reference
 * @param {AbortSignal} [signal]
 * @returns {Promise<Api.Model | undefined>}
 */
export async function describe(reference, signal) {
  const [name = "", which = "default"] = reference.split("@");
  try {
    const entry = await entryNamed("models", name, signal);
    const numbered = /^[1-9]\d*$/.test(which) && Number(which) <= (entry?.latest ?? 0);
    const exists = entry && (numbered || which === "latest" || Object.hasOwn(entry.aliases, which));
    return exists ? await get(path`models/${reference}`, signal) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The number of a version of one model, which may have too many to list.
 * @param {string} model
 * @param {number | undefined} version
 */
export function versionNumber(model, version) {
  const format = { required: true, pattern: String.raw`[1-9]\d{0,8}`, title: "The number of a version" };
  return combobox(input({ className: "picker", value: String(version ?? ""), ...format }), async (typed, signal) => {
    const found = await newestVersions("models", model, typed, signal);
    const options = found.map(({ version, about }) => ({ value: String(version), about }));
    return { options, note: options.length ? "" : "No version matches." };
  });
}

/**
 * It tells the form what the version is.
 * @param {{value: string | undefined, required: boolean, signal: AbortSignal}} options
 * @param {() => void} onChange hears when `model` gives another answer
 */
export function versionPicker({ value, required, signal }, onChange) {
  const control = picker("models", { value, required, versions: true });
  /** @type {Api.Model | undefined} */
  let model;
  let pending = Promise.resolve();

  /** @param {number} delay */
  async function follow(delay) {
    const typed = control.value;
    await new Promise((resolve) => setTimeout(resolve, delay));
    const found = control.value === typed ? await describe(typed.trim(), signal) : undefined;
    if (control.value === typed) {
      model = found;
      onChange();
    }
  }

  control.addEventListener("input", () => (pending = follow(TYPING_MS)));
  if (value) {
    pending = follow(0);
  }
  return { control, model: () => model, settled: () => pending };
}
