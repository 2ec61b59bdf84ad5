// Server-sent events over fetch, since EventSource cannot send the key.

import { path, request } from "./http.js";
import { parseJson } from "./json.js";

/**
 * A job's events from its start, in the batches that they arrive in. It returns when the job has ended.
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Api.JobEvent[]>}
 */
export async function* jobEvents(id, signal) {
  const response = await request(path`jobs/${id}/events`, { signal, headers: { Accept: "text/event-stream" } });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop() ?? "";
    const progress = blocks.filter((block) => !/^event: ?end$/m.test(block));
    yield progress.map((block) => /** @type {Api.JobEvent} */ (parseJson(block.replace(/^.*?^data:/ms, ""))));
    if (progress.length < blocks.length) {
      return;
    }
  }
  throw new Error("The job's events broke off.");
}
