import { path } from "../api/http.js";
import { NONE, time } from "../ui/format.js";
import { pagedList } from "../ui/list.js";
import { jobLink } from "../ui/navigation.js";
import { badge, button, empty, link, pageHeader } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { describeTimes } from "./cron.js";
import { editSchedule } from "./form.js";
import { describeJob } from "./submission.js";

/** @param {string} name */
export const scheduleLink = (name) => link(name, path`#/schedules/${name}`);

/** @param {Api.Schedule} schedule */
function lastRunOf({ lastRun }) {
  if (lastRun?.outcome === "submitted" && lastRun.job) {
    return jobLink(lastRun.job);
  }
  return lastRun ? badge(lastRun.outcome, lastRun.outcome === "failed" ? "bad" : "warn") : NONE;
}

/** @param {AbortSignal} signal */
export function schedulesPage(signal) {
  const add = button("New schedule", () => editSchedule({}), "primary");
  const list = pagedList({
    label: "Schedules",
    route: "schedules",
    sort: "name",
    filters: [
      { name: "outcome", label: "Last run", options: ["submitted", "skipped", "failed"] },
      { name: "dataset", label: "Dataset", hint: "Its whole name" },
      { name: "model", label: "Model", hint: "Its whole name" },
    ],
    columns: /** @type {import("../ui/table.js").Column<Api.Schedule>[]} */ ([
      ["Schedule", ({ name }) => scheduleLink(name), "", "name"],
      ["Job", ({ job }) => describeJob(job), "sentence"],
      ["Runs", describeTimes, "sentence"],
      ["Last run", lastRunOf],
      ["Next run", ({ paused, nextRunAt }) => (paused ? badge("paused", "warn") : time(nextRunAt)), "num", "nextRunAt"],
    ]),
    empty: empty("No schedules", "A schedule repeats a job that you have run, such as a training on files that grow."),
    signal,
  });
  return [pageHeader("Schedules", "Jobs that run again and again.", needs("write", add)), list.view];
}
