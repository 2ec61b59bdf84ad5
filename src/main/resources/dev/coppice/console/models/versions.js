// A model's versions side by side.

import { get, getAll, path, send, withQuery } from "../api/http.js";
import { entryNamed } from "../api/lists.js";
import { trainingOf } from "../jobs/results.js";
import { confirmThen } from "../ui/dialog.js";
import { div, fill, h, span } from "../ui/dom.js";
import { NONE, number, time } from "../ui/format.js";
import { pagedList } from "../ui/list.js";
import { go, versionLink } from "../ui/navigation.js";
import { badge, empty, link, rowButton } from "../ui/parts.js";
import { needs } from "../ui/roles.js";
import { unseen } from "../ui/table.js";
import { meaningOf } from "./metrics.js";

const MOST_METRICS = 3;

/**
 * A version's metrics by part of the rows. They come from the job that made it, since to describe a version is to load it.
 * @param {Api.Version} row
 * @param {AbortSignal} signal
 */
async function metricsOf({ model, version }, signal) {
  const query = { model: `${model}@${version}`, type: "train,tune", sort: "createdAt", limit: 1 };
  /** @type {Api.Page<Api.Job>} */
  const { items } = await get(withQuery("jobs", query), signal);
  return items.map(trainingOf).find((made) => made?.model === model && made.version === version)?.metrics;
}

/**
 * A column for each of the shown version's main metrics. Their cells fill as the answers come.
 * @param {Api.Model} shown
 * @param {AbortSignal} signal
 */
function metricColumns(shown, signal) {
  const own = shown.provenance.training?.metrics;
  const [part = "", values = {}] = Object.entries(own ?? {}).at(-1) ?? [];
  const names = Object.keys(values).slice(0, MOST_METRICS);
  const known = new Map([[shown.version, Promise.resolve(own)]]);
  /** @type {(row: Api.Version, name: string) => Child} */
  const cell = (row, name) => {
    const metrics = known.get(row.version) ?? metricsOf(row, signal).catch(() => undefined);
    const view = span("", NONE);
    known.set(row.version, metrics);
    metrics.then((found) => fill(view, number(found?.[part]?.[name])));
    return view;
  };
  /** @type {import("../ui/table.js").Column<Api.Version>[]} */
  const columns = names.map((name) => [[name, h("small", {}, part)], (row) => cell(row, name), "num"]);
  const caveat = "Each version was measured on its own rows. Compare two to measure them on the same ones.";
  const notes = names.map((name) => div("", `${name}: ${meaningOf(name)?.line}`));
  return { columns, notes: names.length > 0 && div("about", caveat, notes) };
}

/**
 * @param {number} version
 * @param {Api.Alias[]} aliases
 */
const uses = (version, aliases) =>
  aliases.flatMap(({ alias, canary, shadow, version: main }) => [
    ...(main === version ? [badge(alias, "good")] : []),
    ...(canary?.version === version ? [badge(`canary of ${alias}`, "warn")] : []),
    ...(shadow?.version === version ? [badge(`shadow of ${alias}`)] : []),
  ]);

/**
 * @param {Api.Model} shown
 * @param {AbortSignal} signal
 */
export async function versionsTab(shown, signal) {
  const { model } = shown;
  /** @type {Api.Alias[]} */
  const aliases = await getAll(path`models/${model}/aliases`, signal);
  const metrics = metricColumns(shown, signal);

  /** @param {number} version */
  const remove = (version) =>
    confirmThen(
      `Delete ${model}@${version}?`,
      "It cannot be brought back, and its number is never used again.",
      "Delete",
      async () => {
        await send("DELETE", path`models/${model}@${version}`);
        if (version !== shown.version) {
          return list.refresh();
        }
        go((await entryNamed("models", model)) ? path`#/models/${model}@latest/versions` : "#/models");
      },
    );

  /** @param {Api.Version} row */
  function actions({ version }) {
    const pair = [version, shown.version].sort((a, b) => a - b);
    const address = withQuery("#/compare", { models: pair.map((one) => `${model}@${one}`).join() });
    const compare = Object.assign(link("Compare", address, "button small"), {
      ariaLabel: `Compare version ${version} with version ${shown.version}`,
    });
    return div(
      "actions",
      version !== shown.version && shown.comparable && compare,
      !uses(version, aliases).length &&
        needs(
          "admin",
          rowButton("Delete", `version ${version}`, () => remove(version), "bad"),
        ),
    );
  }

  const list = pagedList({
    label: "Versions",
    route: path`models/${model}/versions`,
    sort: "-version",
    search: "Number or alias",
    filters: [
      {
        name: "aliased",
        label: "Has an alias",
        options: [
          ["true", "Yes"],
          ["false", "No"],
        ],
      },
    ],
    columns: /** @type {import("../ui/table.js").Column<Api.Version>[]} */ ([
      [
        "Version",
        ({ version }) => [versionLink(model, version), version === shown.version && [" ", badge("shown", "busy")]],
        "",
        "-version",
      ],
      ["Aliases", ({ version }) => uses(version, aliases)],
      ...metrics.columns,
      ["Created", ({ createdAt }) => time(createdAt), "num"],
      [unseen("Actions"), actions],
    ]),
    empty: empty("No versions", "The model has been deleted."),
    signal,
  });
  return [list.view, metrics.notes];
}
