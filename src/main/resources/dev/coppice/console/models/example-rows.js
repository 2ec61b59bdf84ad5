// Real rows for the predict form, from the dataset that a version was trained on.

import { get, path, withQuery } from "../api/http.js";
import { entryNamed } from "../api/lists.js";
import { messageOf } from "../ui/live.js";

const MOST_ROWS = 100;

/**
 * The first rows, each by its columns' names in lower case, or else why there are none.
 * @param {Api.Model} model
 * @param {AbortSignal} signal
 * @returns {Promise<{rows: Map<string, Api.Value>[], lack?: string}>}
 */
export async function exampleRows({ inputs, provenance }, signal) {
  const name = provenance.training?.request.dataset;
  /** @param {string} reason */
  const none = (reason) => ({ rows: [], lack: `There is no row to start from. ${reason}` });
  if (!name) {
    return none("This version was imported, so its dataset is not known.");
  }
  try {
    const dataset = await entryNamed("datasets", name, signal);
    if (!dataset) {
      return none(`The dataset ${name}, on which this version was trained, is gone.`);
    }
    const columns = new Set(dataset.columns.map((column) => column.name.toLowerCase()));
    if (!inputs.some((input) => columns.has(input.name.toLowerCase()))) {
      return none(`The dataset ${name} now has none of this version's columns.`);
    }
    /** @type {{rows: Api.Row[]}} */
    const { rows } = await get(withQuery(path`datasets/${name}/rows`, { limit: MOST_ROWS }), signal);
    const byName = rows.map((row) => new Map(Object.entries(row).map(([key, value]) => [key.toLowerCase(), value])));
    return rows.length ? { rows: byName } : none(`The dataset ${name} is empty.`);
  } catch (error) {
    return none(`The dataset ${name} cannot be read: ${messageOf(error)}`);
  }
}
