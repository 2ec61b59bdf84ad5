// Previews of the first so many steps of a form. Each is asked for once.

import { path, send } from "../api/http.js";
import { writeJson } from "../api/json.js";

const KEPT = 40;

/**
 * @typedef {object} Input
 * @property {Api.Dataset | undefined} dataset
 * @property {string} [pipeline]
 * @property {string} [label] which a step that encodes by the label takes, unless it names its own
 */

/**
 * @param {() => Input} input
 * @param {AbortSignal} signal
 */
export function previews(input, signal) {
  /** @type {Map<string, Promise<Api.Preview>>} */
  const known = new Map();

  /**
   * @param {Doc[]} own
   * @returns {Promise<Api.Preview>}
   */
  function of(own) {
    const { dataset, pipeline, label } = input();
    const steps = own.map((step) =>
      step.targetEncode ? { targetEncode: { ...step.targetEncode, label: step.targetEncode.label ?? label } } : step,
    );
    const key = writeJson([dataset?.name, dataset?.updatedAt, pipeline, steps]);
    const answer =
      known.get(key) ?? send("POST", path`datasets/${dataset?.name ?? ""}/preview`, { pipeline, steps }, signal);
    known.set(key, answer);
    // A refusal stands until the steps change, but the service may come back.
    answer.catch((error) => error.status === 400 || known.delete(key));
    [...known.keys()].slice(0, -KEPT).forEach((old) => known.delete(old));
    return answer;
  }

  /**
   * The columns after some steps, or after as many of them as work.
   * @param {Doc[]} steps
   * @returns {Promise<Api.Column[]>}
   */
  async function columnsAfter(steps) {
    const { dataset, pipeline } = input();
    if (!dataset || (!steps.length && !pipeline)) {
      return dataset?.columns ?? [];
    }
    try {
      return (await of(steps)).columns;
    } catch (error) {
      const failed = Number(Object(error).step);
      return failed < steps.length ? columnsAfter(steps.slice(0, failed)) : dataset.columns;
    }
  }

  return { of, columnsAfter };
}
