// The times of a schedule, as a form offers them and as words.

import { div, fill } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { field, input, select } from "../ui/fields.js";

const DAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** @param {string} day */
const code = (day) => day.slice(0, 3).toUpperCase();

/**
 * The form's choices that give this expression. `every` is `cron` for one that they cannot give.
 * @param {string} cron
 */
function choicesOf(cron) {
  const [, minute = "", hour, date, day = ""] =
    cron.trim().match(/^(\d\d?) +(\d\d?|\*) +(\d\d?|\*) +\* +(\w+|\*)$/) ?? [];
  const weekday = DAYS.find(
    (name, i) => code(name) === day.toUpperCase() || (/^[0-7]$/.test(day) && Number(day) % 7 === i),
  );
  const shape = minute && [hour, date, day].map((part) => (part === "*" ? "*" : "n")).join("");
  const every = { "***": "hour", "n**": "day", "n*n": weekday && "week", "nn*": "month" }[shape] ?? "cron";
  const clock = `${hour?.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  return {
    every,
    minute,
    clock: shape.startsWith("n") ? clock : "03:00",
    date: date === "*" ? undefined : date,
    weekday,
  };
}

/** @param {{cron: string, timeZone: string}} schedule */
export function describeTimes({ cron, timeZone }) {
  const { every, minute, clock, date, weekday } = choicesOf(cron);
  const words = {
    hour: `Every hour at minute ${Number(minute)}`,
    day: `Every day at ${clock}`,
    week: `Every ${weekday} at ${clock}`,
    month: `On day ${date} of each month at ${clock}`,
  }[every];
  return `${words ?? `At “${cron}”`}, ${timeZone}`;
}

/** @param {{cron: string, timeZone: string}} [present] */
export function timeFields(present) {
  const start = choicesOf(present?.cron ?? "0 3 * * *");
  const every = select(
    [
      ["hour", "Every hour"],
      ["day", "Every day"],
      ["week", "Every week"],
      ["month", "Every month"],
      ["cron", "By a cron expression"],
    ],
    start.every,
  );
  const whole = { type: "number", required: true, step: "1" };
  const minute = input({ ...whole, min: "0", max: "59", value: start.minute || "0" });
  const clock = input({ type: "time", required: true, value: start.clock });
  const weekday = select(DAYS, start.weekday ?? "Monday");
  const date = input({ ...whole, min: "1", max: "31", value: start.date ?? "1" });
  const cron = gives(
    input({ required: true, value: present?.cron ?? "", placeholder: "*/30 8-18 * * MON-FRI" }),
    "/cron",
  );
  const zone = present?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const timeZone = gives(select([...new Set(["UTC", zone, ...Intl.supportedValuesOf("timeZone")])], zone), "/timeZone");

  const at = field("At", clock);
  /** @type {Record<string, Child>} */
  const fields = {
    hour: field("At minute", minute),
    day: at,
    week: [field("On", weekday), at],
    month: [field("On day", date, "A month without that day has no run"), at],
    cron: field("Cron expression", cron, "Minute, hour, day of the month, month, day of the week"),
  };
  const details = div("contents");
  const update = () => fill(details, fields[every.value]);
  every.onchange = update;
  update();

  function read() {
    const time = clock.value.split(":").map(Number).reverse().join(" ");
    const expression = {
      hour: `${minute.valueAsNumber} * * * *`,
      day: `${time} * * *`,
      week: `${time} * * ${code(weekday.value)}`,
      month: `${time} ${date.valueAsNumber} * *`,
    }[every.value];
    return { cron: expression ?? cron.value.trim(), timeZone: timeZone.value };
  }
  return { view: div("fields", field("Runs", every), details, field("Time zone", timeZone)), read };
}
