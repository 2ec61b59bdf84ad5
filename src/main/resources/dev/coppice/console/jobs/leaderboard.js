import { meaningOf } from "../models/metrics.js";
import { duration, NONE, number, plural, value } from "../ui/format.js";
import { badge, card } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @param {unknown} setting */
const settingText = (setting) => (typeof setting === "number" ? number(setting) : value(setting ?? NONE));

/**
 * A tune job's trials, with a column for each parameter in which they differ.
 * @param {Api.TuneResult} result
 */
export function leaderboard({ metric, higherIsBetter, leaderboard: trials }) {
  const names = [...new Set(trials.flatMap(({ params }) => Object.keys(params)))];
  /** @type {import("../ui/table.js").Column<Api.Trial>[]} */
  const settings = names
    .filter((name) => new Set(trials.map(({ params }) => value(params[name]))).size > 1)
    .map((name) => [name, ({ params }) => settingText(params[name]), "num"]);
  return card(
    "Leaderboard",
    table("Leaderboard", trials, [
      ["Trial", ({ trial }) => `Trial ${trial}`],
      ["State", ({ state }) => badge(state, state === "best" ? "good" : state === "finished" ? "busy" : undefined)],
      [metric, ({ score }) => number(score, 5), "num strong"],
      ["Rounds", ({ rounds }) => number(rounds), "num"],
      ...settings,
      ["Took", ({ seconds }) => duration(seconds), "num"],
    ]),
    {
      about: `${plural(trials.length, "trial")}; a ${higherIsBetter ? "higher" : "lower"} ${metric} is better. A pruned trial was stopped early, and scored then. ${metric}: ${meaningOf(metric)?.what}`,
    },
  );
}
