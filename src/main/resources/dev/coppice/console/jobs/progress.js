// A job's state, and its progress as it runs.

import { jobEvents } from "../api/events.js";
import { get, path } from "../api/http.js";
import { div, fill, h } from "../ui/dom.js";
import { messageOf, pause } from "../ui/live.js";
import { badge, notice } from "../ui/parts.js";
import { reworded } from "../ui/wording.js";

/** @type {Partial<Record<Api.Job["state"], Tone>>} */
const TONES = { running: "busy", succeeded: "good", failed: "bad", cancelled: "warn" };

/** @param {Api.Job["state"]} state */
export const stateBadge = (state) => badge(state, TONES[state]);

/** @param {Api.Job} job */
export const hasEnded = ({ state }) => state !== "queued" && state !== "running";

/** @param {Api.Job} job */
export const failure = ({ state, error }) =>
  state === "cancelled" ? notice("warn", "The job was cancelled.") : error && notice("bad", reworded(error.detail));

/** @param {number} progress */
export const wholePercent = (progress) => `${Math.floor(100 * progress)}%`;

/**
 * A progress bar that follows a job to its end, and takes it up again if the service was away.
 * @param {Api.Job} job
 * @param {AbortSignal} signal
 * @param {(job: Api.Job) => void} onEnd
 * @param {(events: Api.JobEvent[]) => void} [onEvents] after a break it hears them all again
 */
export function untilEnd({ id, phase, waitingFor, progress }, signal, onEnd, onEvents) {
  const bar = h("progress", { ariaLabel: "Progress" });
  const doing = h("strong", { role: "status" });
  const share = div("num");
  const trouble = div("stack");

  /** @param {{phase: string, progress: number}} now */
  function show(now) {
    const text = now.phase === "etl" ? "preparing the rows" : now.phase;
    if (doing.textContent !== text) {
      fill(doing, text);
    }
    bar.value = now.progress;
    fill(share, wholePercent(now.progress));
    fill(trouble, null);
  }

  async function follow() {
    while (!signal.aborted) {
      try {
        for await (const events of jobEvents(id, signal)) {
          events.slice(-1).forEach(show);
          onEvents?.(events);
        }
        /** @type {Api.Job} */
        const job = await get(path`jobs/${id}`, signal);
        if (hasEnded(job)) {
          return onEnd(job);
        }
      } catch (error) {
        fill(trouble, notice("warn", `Lost sight of the job, and trying again. ${messageOf(error)}`));
      }
      await pause(2, signal);
    }
  }

  show({ phase: phase ?? `queued. ${waitingFor?.detail ?? ""}`, progress });
  follow();
  return div("card progress", div("readout", doing, share), bar, trouble);
}
