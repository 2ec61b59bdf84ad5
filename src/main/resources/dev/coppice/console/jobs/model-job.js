// What the forms of the jobs that use a model have in common.

import { get, path } from "../api/http.js";
import { writeJson } from "../api/json.js";
import { h } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { countInput, field, numberOf, offer, select, textOf } from "../ui/fields.js";
import { jobLink } from "../ui/navigation.js";
import { notice } from "../ui/parts.js";

/**
 * The request of the job that the address names as `from`, or else nothing.
 * @param {Visit} visit
 * @param {"score" | "evaluate"} type
 * @returns {Promise<Api.ModelJobRequest | undefined>}
 */
export async function earlierRequest({ query, signal }, type) {
  const id = query.get("from");
  /** @type {{type: string, request: Api.ModelJobRequest, priority: number, after?: string[]} | undefined} */
  const job = id ? await get(path`jobs/${id}`, signal) : undefined;
  if (job && job.type !== type) {
    throw new Error(`Job ${id} is of the type ${job.type}, so it cannot fill in a form for ${type}.`);
  }
  return job && { ...job.request, priority: job.priority || undefined, after: job.after };
}

/**
 * Says where a form's values came from, and what else of that request it sends.
 * @param {Visit} visit
 * @param {Record<string, unknown>} kept
 */
export function earlierNote({ query }, kept) {
  const id = query.get("from");
  const also = Object.entries(kept).flatMap(([name, value]) =>
    value === undefined ? [] : `${name} ${writeJson(value)}`,
  );
  const more = also.length > 0 && ` These are sent again too: ${also.join(", ")}.`;
  return id && notice("busy", h("span", {}, "Filled in from ", jobLink(id), ".", more));
}

/**
 * Tells the form around an element that its defaults have changed, so that the request it shows follows them.
 * @param {Element} element
 */
export const defaultsChanged = (element) => element.dispatchEvent(new Event("change", { bubbles: true }));

/**
 * The column to measure against.
 * @param {string} byDefault
 * @param {string} [earlier]
 */
export function labelField(byDefault, earlier) {
  const control = gives(select([["", byDefault], ...(earlier ? [earlier] : [])], earlier), "/label");
  return {
    view: field("Label", control, "The column with the true values"),
    value: () => control.value || undefined,

    /** @param {Api.Column[]} columns */
    offer(columns) {
      const names = new Set([...columns.map(({ name }) => name), ...(earlier ? [earlier] : [])]);
      offer(control, [["", byDefault], ...names]);
    },
  };
}

/**
 * Where the job runs, and for how long.
 * @param {Api.ModelJobRequest | undefined} earlier
 */
export function runFields(earlier) {
  const devices = /** @type {[string, string][]} */ ([
    ["", "A GPU if there is one"],
    ["cuda", "GPU"],
    ["cpu", "CPU"],
  ]);
  const device = gives(select(devices, earlier?.device), "/device");
  const workers = gives(countInput(1), "/workers");
  const timeout = gives(countInput("none"), "/timeoutSeconds");
  workers.value = String(earlier?.workers ?? "");
  timeout.value = String(earlier?.timeoutSeconds ?? "");
  return {
    view: [field("Device", device), field("Workers", workers), field("Time limit in seconds", timeout)],
    read: () => ({ device: textOf(device), workers: numberOf(workers), timeoutSeconds: numberOf(timeout) }),
  };
}
