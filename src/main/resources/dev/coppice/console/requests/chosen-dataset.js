// The dataset that a form's field names.

import { entryNamed } from "../api/lists.js";

/**
 * @param {import("./job-form.js").Source} source
 * @param {() => void} onChange
 * @param {AbortSignal} signal
 */
export async function chosenDataset({ state, onDataset }, onChange, signal) {
  const find = () => entryNamed("datasets", state.values.dataset ?? "", signal);
  const chosen = {
    /** @type {Api.Dataset | undefined} */
    now: await find(),

    /** Call it when the field has changed. */
    async follow() {
      const name = state.values.dataset;
      // The form's own request says why, if the service is away.
      const found = await find().catch(() => undefined);
      if (name === state.values.dataset && !signal.aborted) {
        chosen.now = found;
        found && onDataset(found.name);
        onChange();
      }
    },
  };
  return chosen;
}
