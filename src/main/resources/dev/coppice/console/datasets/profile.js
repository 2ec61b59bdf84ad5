// A dataset's profile: that of a recent job on its present snapshot, or of one that is started here.

import { get, send, withQuery } from "../api/http.js";
import { columnProfiles } from "../jobs/column-profiles.js";
import { failure, hasEnded, untilEnd } from "../jobs/progress.js";
import { div, refill } from "../ui/dom.js";
import { form } from "../ui/form.js";
import { time } from "../ui/format.js";
import { jobLink } from "../ui/navigation.js";
import { empty, warnings } from "../ui/parts.js";

/**
 * @param {Api.Dataset} dataset
 * @param {AbortSignal} signal
 */
export async function profileTab({ name, updatedAt }, signal) {
  const part = div("stack");

  /** @param {Api.Job} [job] */
  function show(job) {
    if (job && !hasEnded(job)) {
      refill(part, untilEnd(job, signal, show));
    } else if (job?.type === "profile" && job.result) {
      const source = div("about", "Made by ", jobLink(job.id), ` on ${time(job.finishedAt)}.`);
      refill(part, [warnings(job.result.warnings), columnProfiles(job.result.columns), source]);
    } else {
      const start = async () => show(await send("POST", "jobs", { type: "profile", dataset: name }));
      const advice = "A profile reads every row once, and gives each column's statistics and histogram.";
      refill(part, [
        job && failure(job),
        empty("No profile yet", advice, form(null, "Profile the columns", start, {}, { role: "write" })),
      ]);
    }
  }

  /** @type {Api.Page<Api.Job>} */
  const recent = await get(withQuery("jobs", { type: "profile", dataset: name, since: updatedAt }), signal);
  show(recent.items.find(({ request }) => !request.steps && !request.columns));
  return part;
}
