// One schedule, and the jobs that it has submitted.

import { get, path, send, withQuery } from "../api/http.js";
import { writeJson } from "../api/json.js";
import { elapsed } from "../jobs/list.js";
import { stateBadge } from "../jobs/progress.js";
import { openDialog } from "../ui/dialog.js";
import { div, fill, h } from "../ui/dom.js";
import { NONE, time } from "../ui/format.js";
import { pagedList } from "../ui/list.js";
import { messageOf, poll } from "../ui/live.js";
import { go, jobLink } from "../ui/navigation.js";
import { badge, button, card, code, empty, facts, fold, notice, pageHeader } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { reworded } from "../ui/wording.js";
import { describeTimes } from "./cron.js";
import { editSchedule } from "./form.js";
import { describeJob, lossesOf } from "./submission.js";

/** @param {Api.Schedule} schedule */
function remove(schedule) {
  const route = path`schedules/${schedule.name}`;
  const content = [
    h("p", {}, "It never runs again, and its definition is lost. The jobs that it has submitted stay, and go on."),
    facts([
      ["Job", describeJob(schedule.job)],
      ["Runs", describeTimes(schedule)],
    ]),
  ];
  const action = () => send("DELETE", route).then(() => go("#/schedules"));
  return openDialog(`Delete the schedule ${schedule.name}?`, content, "Delete", action, {
    request: () => ({ method: "DELETE", route }),
  });
}

/**
 * @param {Api.Schedule} schedule
 * @param {() => unknown} done
 */
function runNow({ name, job }, done) {
  const body = { ...job, tags: { ...job.tags, schedule: name } };
  const losses = lossesOf(job);
  const content = [
    h("p", {}, `${describeJob(job)}, once. Unlike a run at its time, this does not look for new files first.`),
    losses.length > 0 && notice("warn", losses.join(" ")),
  ];
  return openDialog(`Run ${name} now?`, content, "Run", () => send("POST", "jobs", body).then(done), {
    request: () => ({ route: "jobs", body }),
  });
}

/** @param {Api.Schedule} schedule */
const trouble = ({ lastRun: run }) =>
  run?.outcome === "failed"
    ? notice("bad", `The run of ${time(run.dueAt)} could submit no job. ${reworded(run.error?.detail ?? "")}`)
    : run?.outcome === "skipped" &&
      notice(
        "warn",
        h("span", {}, `The run of ${time(run.dueAt)} was skipped: `, jobLink(run.job ?? ""), " had not ended."),
      );

/**
 * @param {string} name
 * @param {AbortSignal} signal
 */
const runsOf = (name, signal) =>
  pagedList({
    label: "Runs",
    route: withQuery("jobs", { tag: `schedule=${name}` }),
    sort: "-createdAt",
    search: "Id",
    filters: [{ name: "state", label: "State", options: ["queued", "running", "succeeded", "failed", "cancelled"] }],
    columns: /** @type {import("../ui/table.js").Column<Api.Job>[]} */ ([
      ["Job", ({ id }) => jobLink(id)],
      ["State", ({ state }) => stateBadge(state)],
      ["Error", ({ error }) => (error ? reworded(error.detail) : NONE), "sentence"],
      ["Took", (job) => elapsed(job) ?? NONE, "num", "-duration"],
      ["Submitted", ({ createdAt }) => time(createdAt), "num", "-createdAt"],
    ]),
    empty: empty("No runs yet", "Each job that the schedule submits shows here."),
    seconds: 3,
    signal,
  });

/**
 * @param {string} name
 * @param {AbortSignal} signal
 */
export async function schedulePage(name, signal) {
  const route = path`schedules/${name}`;
  const failure = div("stack");
  /** @type {() => Promise<Api.Schedule>} */
  const read = () => get(route, signal);
  const about = await poll(signal, 3, read, (schedule, refresh) => {
    const { job, paused, nextRunAt, lastRun } = schedule;
    const toggle = () =>
      send("POST", `${route}/${paused ? "resume" : "pause"}`)
        .then(refresh)
        .then(
          () => fill(failure, null),
          (error) => fill(failure, notice("bad", messageOf(error))),
        );
    return [
      pageHeader(
        [name, " ", paused ? badge("paused", "warn") : badge("active", "good")],
        describeTimes(schedule),
        [
          button("Delete", () => remove(schedule), "bad"),
          button(paused ? "Resume" : "Pause", toggle),
          button("Run now", () => runNow(schedule, runs.refresh)),
          button("Change", () => editSchedule({ schedule }), "primary"),
        ].map((control) => needs("write", control)),
      ),
      failure,
      trouble(schedule),
      card(describeJob(job), [
        facts([
          ["Next run", paused ? "None until it is resumed" : `${time(nextRunAt)}, your time`],
          ["Last run", lastRun && time(lastRun.dueAt)],
          ["Each run", lossesOf(job).join(" ")],
        ]),
        Object.assign(fold("The job's request", code(writeJson(job, 2))), { id: "scheduled-request" }),
      ]),
    ];
  });
  const runs = runsOf(name, signal);
  return [about, h("h2", {}, "Runs"), runs.view];
}
