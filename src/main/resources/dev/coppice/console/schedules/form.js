// The form that makes a schedule of an earlier job, or changes one.

import { get, path, send, withQuery } from "../api/http.js";
import { entryNamed } from "../api/lists.js";
import { combobox } from "../ui/combobox.js";
import { openDialog } from "../ui/dialog.js";
import { div, fill, h } from "../ui/dom.js";
import { FieldError, gives } from "../ui/errors.js";
import { field, input, nameInput } from "../ui/fields.js";
import { time } from "../ui/format.js";
import { messageOf } from "../ui/live.js";
import { go } from "../ui/navigation.js";
import { button, facts, notice } from "../ui/parts.js";
import { askFirst } from "../ui/replace.js";
import { needs } from "../ui/roles.js";
import { describeTimes, timeFields } from "./cron.js";
import { describeJob, lossesOf, submissionOf } from "./submission.js";

/** @typedef {{cron: string, timeZone: string, job: Api.Submission}} Definition */

/**
 * A field for the id of the job to repeat, and what that job does.
 * @param {Api.Job | undefined} first
 * @param {Api.Submission | undefined} kept what stays while no job is chosen
 */
function jobField(first, kept) {
  const control = gives(
    input({ value: first?.id ?? "", required: !kept, placeholder: kept ? "Keep its job" : "Choose a job" }),
    "/job",
  );
  const about = div("stack");
  /** @type {Map<string, Api.Job>} */
  const known = new Map(first ? [[first.id, first]] : []);

  /**
   * @param {string} q
   * @param {AbortSignal} [signal]
   */
  async function search(q, signal) {
    /** @type {Api.Page<Api.Job>} */
    const { items } = await get(withQuery("jobs", { q, limit: 20 }), signal);
    items.forEach((job) => known.set(job.id, job));
    return items;
  }

  function chosen() {
    const job = known.get(control.value.trim());
    return job ? submissionOf(job) : control.value.trim() ? undefined : kept;
  }

  function show() {
    const job = chosen();
    const losses = job ? lossesOf(job) : [];
    fill(about, [
      job && h("p", {}, `Each run: ${describeJob(job)}.`),
      losses.length > 0 && notice("warn", losses.join(" ")),
    ]);
  }

  /** The job, which is asked for if no suggestion has shown it. */
  async function resolve() {
    const id = control.value.trim();
    if (id && !/^\d+$/.test(id)) {
      throw new FieldError(control, "Choose a job from the list, or type its number.");
    }
    if (id && !known.has(id)) {
      known.set(
        id,
        await get(path`jobs/${id}`).catch((error) => Promise.reject(new FieldError(control, messageOf(error)))),
      );
      show();
    }
  }

  combobox(control, async (text, signal) => {
    const jobs = await search(text, signal);
    show();
    return {
      options: jobs.map(({ id, request, state, createdAt }) => ({
        value: id,
        about: `${describeJob(request)}, ${state}, ${time(createdAt)}`,
      })),
      note: jobs.length ? "" : "No job matches. Run the job once, and then schedule it.",
    };
  });
  control.addEventListener("input", show);
  show();
  const view = [field("Job to repeat", control, "Search by its number, type, dataset or model"), about];
  return { view, chosen, resolve };
}

/**
 * @param {string} name
 * @param {Definition} next
 * @param {boolean} adding
 */
async function askBeforeReplacing(name, next, adding) {
  const now = /** @type {Api.Schedule | undefined} */ (await entryNamed("schedules", name));
  const losses = lossesOf(next.job).join(" ");
  if (now) {
    /** @param {Definition} definition */
    const words = (definition) => `${describeJob(definition.job)}. ${describeTimes(definition)}`;
    const loss = [
      h("p", {}, "Its present definition and the outcome of its last run are lost. The jobs that it has run stay."),
      facts([
        ["Now", words(now)],
        ["After", words(next)],
      ]),
      losses && notice("warn", `Each run has these effects. ${losses}`),
      now.paused && notice("warn", "It is paused, and stays so until you resume it."),
    ];
    await askFirst(
      adding ? `The schedule ${name} exists. Replace it?` : `Replace the schedule ${name}?`,
      loss,
      "Replace",
    );
  } else if (losses) {
    await askFirst("Let every run do this?", losses, "Schedule it");
  }
}

/** @param {{job?: Api.Job, schedule?: Api.Schedule}} from a job to repeat, or the schedule to change */
export function editSchedule({ job: first, schedule }) {
  const name = nameInput(schedule?.name);
  const job = jobField(first, schedule?.job);
  const times = timeFields(schedule);

  function read() {
    const chosen = job.chosen();
    if (!chosen) {
      throw new Error("Choose a job.");
    }
    return { ...times.read(), job: chosen };
  }

  async function save() {
    await job.resolve();
    await askBeforeReplacing(name.value, read(), !schedule);
    await send("PUT", path`schedules/${name.value}`, read());
    go(path`#/schedules/${name.value}`);
  }

  const content = [
    !schedule && field("Name", name, "Such as weekly-fare"),
    job.view,
    times.view,
    div("about", "Each run reads registered files as they are then. An upload is read as it stands."),
  ];
  return openDialog(schedule ? `Change ${schedule.name}` : "New schedule", content, "Save", save, {
    role: "write",
    request: () => ({ method: "PUT", route: path`schedules/${name.value || "NAME"}`, body: read() }),
  });
}

/** @param {Api.Job} job */
export const scheduleButton = (job) =>
  needs(
    "write",
    button("Schedule", () => editSchedule({ job })),
  );
